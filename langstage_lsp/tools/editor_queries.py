"""What only the editor knows: open files, the selection, diagnostics and symbols."""

import contextlib
import functools
import re
from pathlib import Path
from typing import Any, Literal, TypeVar

from langstage_lsp.display import fenced
from langstage_lsp.protocol import params as p
from langstage_lsp.protocol.codec import ShapeError, structure, unstructure
from langstage_lsp.tools.buffers import call_editor, text_of, workspace
from langstage_lsp.tools.limits import MAX_MATCH_CHARACTERS, MAX_RESULTS, capped, listed, shortened
from langstage_lsp.workspace.diagnostics import describe
from langstage_lsp.workspace.files import FileProblem, path_of

T = TypeVar("T")


def editor_state() -> str:
    tree, state = workspace(), _ask("editorState", p.Empty(), p.EditorState)
    paths = {uri: path for uri in state.open_files if (path := _in_workspace(uri))}
    names = [
        tree.name(path) + " (active)" * (uri == state.active_file) for uri, path in paths.items()
    ]
    lines = ["Open files:", *names] if names else ["No file of the workspace is open."]
    if (selection := state.selection) is None:
        lines.append("Nothing is selected.")
    elif (path := _public(selection.uri)) is None:
        lines.append("The selection is in a private file, or outside the workspace.")
    else:
        first, last = selection.range.start.line + 1, selection.range.end.line + 1
        lines += [f"Selected in {tree.name(path)}, lines {first}-{last}:", fenced(selection.text)]
    return capped("\n".join(lines))


def diagnostics(file_path: str | None) -> str:
    params = p.DiagnosticsParams(_locate_public(file_path).as_uri() if file_path else None)
    lines: list[str] = []
    for file in _ask("editorDiagnostics", params, p.DiagnosticsResult).files:
        if len(lines) <= MAX_RESULTS and (path := _public(file.uri)):
            lines += [shortened(describe(workspace().name(path), d)) for d in file.diagnostics]
    return listed(lines, "The editor reports no diagnostics.")


def locations(
    kind: Literal["definition", "references"], file_path: str, line: int, symbol: str
) -> str:
    path = _locate_public(file_path)
    text = text_of(path)
    source = text.lines[line - 1] if 0 < line <= len(text.lines) else ""
    if not symbol or not (found := re.search(rf"(?<!\w){re.escape(symbol)}(?!\w)", source)):
        raise FileProblem(f"`{symbol}` is not on line {line} of {file_path}.")
    column = found.start() + symbol.rfind(".") + 1  # `os.path` asks about `path`
    params = p.LocationsParams(kind, path.as_uri(), text.position_in(line - 1, column))
    lines_of = functools.cache(_public_lines)
    lines = []
    for place in _ask("editorLocations", params, p.LocationsResult).locations[: MAX_RESULTS + 1]:
        target, number = path_of(place.uri), place.range.start.line
        shown = shortened("".join(lines_of(place.uri)[number : number + 1]), MAX_MATCH_CHARACTERS)
        name = workspace().name(target) if target else place.uri
        lines.append(f"{name}:{number + 1}: {shown}".rstrip(": "))
    return listed(lines, f"The editor knows of no {kind} for `{symbol}`.")


def _ask(request: str, params: Any, kind: type[T]) -> T:
    answer = call_editor("ask", request=f"langstage/{request}", params=unstructure(params))
    if answer is None:
        raise FileProblem("No editor that can answer this is connected.")
    try:
        return structure(answer, kind)
    except ShapeError as error:
        raise FileProblem(f"The editor's answer cannot be read. {error}") from None


def _locate_public(file_path: str) -> Path:
    path = workspace().locate(file_path)
    if workspace().is_private(path, file_path):
        raise FileProblem(f"{file_path} is an env file or is ignored by git. Use read_file.")
    return path


def _in_workspace(uri: str) -> Path | None:
    path = path_of(uri)
    return path if path and path.is_relative_to(workspace().root) else None


def _public(uri: str) -> Path | None:
    path = _in_workspace(uri)
    return path if path and not workspace().is_private(path, uri) else None


def _public_lines(uri: str) -> list[str]:
    with contextlib.suppress(FileProblem):
        if path := _public(uri):
            return text_of(path).lines
    return []
