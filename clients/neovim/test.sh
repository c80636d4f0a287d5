#!/usr/bin/env bash
# Lints the Neovim plugin, then tests it in real Neovim against the real server.
# Usage: clients/neovim/test.sh [lint | pytest arguments]
set -euo pipefail

cd "$(dirname "$0")"
repo=$(cd ../.. && pwd)
python=${LANGSTAGE_PYTHON:-$repo/.venv/bin/python}
tool() { echo "$("$repo/scripts/tool" "$1")/${1%%=*}"; }
newest=$(tool nvim)

"$(tool stylua)" --check --config-path .stylua.toml lua plugin "$repo/plugin"
"$(tool selene)" --quiet lua plugin "$repo/plugin"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
VIMRUNTIME=$(dirname "$newest")/../share/nvim/runtime "$(tool lua-language-server)" \
  --check . --checklevel Hint --logpath "$scratch/log" --metapath "$scratch/meta"
if [ "${1:-}" = lint ]; then exit; fi

LANGSTAGE_NVIM=$newest "$python" -m pytest tests "$@"
LANGSTAGE_NVIM=$(tool nvim=0.11) "$python" -m pytest tests -m oldest "$@"
