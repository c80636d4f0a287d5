"""Lists a project's agents: those in langgraph.json, and the graphs in its Python files."""

import contextlib
import functools
import os
from collections.abc import Iterator
from pathlib import Path

from langstage_lsp.authoring.graphs import MAX_SOURCE_BYTES, Definition, graphs_in
from langstage_lsp.config import langgraph_json
from langstage_lsp.config.files import ConfigError
from langstage_lsp.protocol.params import Agent

_NOT_THE_PROJECTS = {"node_modules", "site-packages", "__pycache__"}
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}


def agents_in(home: Path) -> list[Agent]:
    """Declared graphs first, then those nearest to the top folder."""
    named = declared(home)
    agents = [Agent(name, name) for name in named]
    for file in sorted(_python_files(home), key=lambda file: (file.count(os.sep), file)):
        for graph in _graphs_on_disk(file):
            path = Path(file)
            if (spec := _file_spec(home, path, graph.name)) not in named.values():
                agents.append(Agent(graph.name if graph.name != "graph" else path.stem, spec))
    return agents


def spec_of(home: Path, path: Path, name: str) -> str:
    """The spec by which `agents_in` knows this graph."""
    spec = _file_spec(home, path, name)
    return next((label for label, target in declared(home).items() if target == spec), spec)


def source_of(path: Path) -> str:
    """Empty if the file cannot be read, or is too large to be written by hand."""
    with contextlib.suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= MAX_SOURCE_BYTES:
            return path.read_text(encoding="utf-8-sig", errors="replace")
    return ""


def declared(home: Path) -> dict[str, str]:
    try:
        graphs = langgraph_json.read(home).graphs
    except ConfigError:  # the status reports it
        return {}
    return {name: spec.removeprefix("./") for name, spec in graphs.items()}


def _file_spec(home: Path, path: Path, name: str) -> str:
    return f"{(path.relative_to(home) if path.is_relative_to(home) else path).as_posix()}:{name}"


def _python_files(home: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(home):
        if folder != str(home) and _ENVIRONMENT_MARKS & {*folders, *files}:
            folders.clear()
            continue
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_THE_PROJECTS]
        yield from (os.path.join(folder, name) for name in files if name.endswith(".py"))


def _graphs_on_disk(path: str) -> list[Definition]:
    try:
        status = os.stat(path)
    except OSError:
        return []
    return _read(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=2**16)
def _read(path: str, *_stamp: int) -> list[Definition]:
    return graphs_in(source_of(Path(path)))
