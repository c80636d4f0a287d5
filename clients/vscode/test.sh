#!/usr/bin/env bash
# Lints, type-checks and packages the extension, then tests the VSIX in code-server.
# Needs Node.js 20 and chromium on PATH. Arguments go to `playwright test`.
set -euo pipefail
cd "$(dirname "$0")"

export LANGSTAGE_PYTHON="${LANGSTAGE_PYTHON:-$(cd ../.. && pwd)/.venv/bin/python}"
../../scripts/tool code-server >/dev/null
npm ci
npm run lint
npm run typecheck
npm run package
npm test -- "$@"
