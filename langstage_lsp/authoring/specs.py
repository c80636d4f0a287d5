"""Finds the source that a spec names, without importing it."""

import os
from pathlib import Path

from attrs import frozen

from langstage_lsp.authoring.agents import declared, source_of
from langstage_lsp.authoring.graphs import line_of

_MODULE_ENDS = (".py", "/__init__.py")


@frozen
class Target:
    """`line` counts from 0, and is None if the file does not plainly define `name`."""

    path: Path
    name: str
    line: int | None


def locate(home: Path, spec: str) -> Target | None:
    """The file need not exist. None for a module that lies outside the project."""
    spec = declared(home).get(spec, spec)
    where, colon, name = spec.rpartition(":")
    if not colon or spec.endswith(".py"):
        where, name = spec, ""
    name = name.partition(".")[0] or "graph"
    if where.endswith(".py"):
        path = home / os.path.expanduser(where.replace("\\", "/"))
    else:
        stem = where.replace(".", "/")
        files = [root / f"{stem}{end}" for root in (home, home / "src") for end in _MODULE_ENDS]
        if not (found := next(filter(os.path.isfile, files), None)):
            return None
        path = found
    return Target(path, name, line_of(source_of(path), name))
