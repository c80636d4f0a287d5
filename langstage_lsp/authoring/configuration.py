"""Understands a langstage.toml that is being typed, and so may not be TOML yet."""

import os
import re
from pathlib import Path

from attrs import frozen

from langstage_lsp.authoring.agents import source_of
from langstage_lsp.authoring.specs import locate
from langstage_lsp.config import files, langstage_toml
from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.langstage_toml import KEYS, TABLES, line_of
from langstage_lsp.config.settings import Overrides, resolve
from langstage_lsp.workflows.catalog import catalog

SPEC = "agent.spec"
HEADERS = sorted(TABLES | {name for name, key in KEYS.items() if key.kind is dict})

_HEADER = re.compile(r"""[ \t\ufeff]*\[+[ \t]*([\w."'-]*)""")
_ENTRY = re.compile(
    r"""[ \t\ufeff]*([\w."'-]*)[ \t]*(?:=[ \t]*("[^"\r\n]*"?|'[^'\r\n]*'?|[^\s#]*))?"""
)


@frozen
class Line:
    """`name` is the full dotted key or table. Spans are indexes into the line."""

    name: str
    table: str
    is_header: bool
    name_span: tuple[int, int]
    value_span: tuple[int, int] | None = None


def read_line(lines: list[str], number: int) -> Line:
    if header := _HEADER.match(lines[number]):
        return Line(_bare(header[1]), "", True, header.span(1))
    above = (_HEADER.match(lines[index]) for index in reversed(range(number)))
    table = next((_bare(found[1]) for found in above if found), "")
    entry = _ENTRY.match(lines[number])
    assert entry  # every part of the pattern is optional
    name = f"{table}.{_bare(entry[1])}" if table else _bare(entry[1])
    return Line(name, table, False, entry.span(1), None if entry[2] is None else entry.span(2))


def keys_under(table: str) -> dict[str, str]:
    """The full name of each key that can be written there, by what one would write."""
    plain = [name for name, key in KEYS.items() if key.kind is not dict]
    prefix = f"{table}." if table else ""
    return {name.removeprefix(prefix): name for name in plain if name.startswith(prefix)}


def help_for(name: str) -> str | None:
    if name in TABLES:
        return "\n".join(f"- `{key}`: {KEYS[full].help}" for key, full in keys_under(name).items())
    key = KEYS.get(name) or KEYS.get(name.partition(".")[0])
    return key.help if key else None


def problems(text: str, path: Path) -> list[ConfigError]:
    """All that would keep the agent or a workflow from loading, as far as reading can tell."""
    if len(text) > files.MAX_BYTES:
        return [ConfigError("a configuration file holds at most 1 MB", path)]
    text = text.removeprefix("\ufeff")
    try:
        values, found = langstage_toml.examine(text, path)
        if not found:
            catalog(resolve(Overrides(path.parent), text), text)
    except ConfigError as error:
        return [error if error.path == path else ConfigError(str(error), path, line_of(text, SPEC))]
    homes = [path.parent, path.parent / values.get("workspace_root", "")]
    if spec := values.get("agent_spec", "").strip():
        missing = [_missing(home, spec) for home in homes]
        if missing[0] and missing[1]:
            found.append(ConfigError(missing[0], path, line_of(text, SPEC)))
    return found


def _missing(home: Path, spec: str) -> str | None:
    target = locate(home, spec)
    if target and not os.path.isfile(target.path):
        return f"there is no file {target.path}"
    # The name may be bound in a way that `locate` does not follow, so only its absence counts.
    if target and not re.search(rf"\b{re.escape(target.name)}\b|import \*", source_of(target.path)):
        return f"{target.path.name} has no `{target.name}`"
    return None


def _bare(name: str) -> str:
    return re.sub("[\"']", "", name)
