"""lsprotocol's ranges, which its own messages need in place of ours."""

from lsprotocol import types

from langstage_lsp.workspace.text import Text


def start_of(line: int) -> types.Range:
    return types.Range(types.Position(line, 0), types.Position(line, 0))


def between(text: Text, start: int, end: int) -> types.Range:
    """From two indexes into the whole text."""
    first, last = (types.Position(p.line, p.character) for p in map(text.position, (start, end)))
    return types.Range(first, last)


def span(text: Text, line: int, start: int, end: int) -> types.Range:
    """From two indexes into one line."""
    left, right = (text.position_in(line, column).character for column in (start, end))
    return types.Range(types.Position(line, left), types.Position(line, right))
