"""Text that is addressed by line and character, as LSP counts them."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Protocol

from langstage_lsp.protocol.places import Position, Range

# str.splitlines would also split at form feeds and U+2028.
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)")
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Place(Protocol):
    """Our own `Position`, or lsprotocol's."""

    @property
    def line(self) -> int: ...
    @property
    def character(self) -> int: ...


def split_lines(text: str) -> list[str]:
    """Each line with its ending. The last has none, and may be empty."""
    tail = max(text.rfind("\n"), text.rfind("\r")) + 1
    return [*_LINE.findall(text, 0, tail), text[tail:]]


class Text:
    """A change costs the length of its lines, whatever the length of the text."""

    def __init__(self, text: str, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _UNITS[encoding]
        self._text: str | None = text
        self._lines: list[str] | None = None
        self._starts: list[int] | None = None

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = "".join(self.lines)
        return self._text

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = split_lines(self.text)
        return self._lines

    def offset(self, position: Place) -> int:
        """The index in `text`. A position past a line's end, or the text's, means that end."""
        line, column = self.locate(position)
        return self._line_starts()[line] + column

    def position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts(), offset) - 1
        return self.position_in(line, offset - self._line_starts()[line])

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def position_in(self, line: int, column: int) -> Position:
        """`column` is an index into that line."""
        return Position(line, len(self._encoded(self.lines[line][:column])) // self._unit)

    def locate(self, position: Place) -> tuple[int, int]:
        """The line, and the index into it."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        line = max(position.line, 0)
        wanted = max(position.character, 0)
        head = self.lines[line][:wanted].rstrip("\r\n")
        if head.isascii():
            return line, len(head)
        units = self._encoded(head)[: wanted * self._unit]
        return line, len(units.decode(self._codec, "ignore"))

    def replace(self, start: Place, end: Place, new: str) -> None:
        (first, left), (last, right) = sorted([self.locate(start), self.locate(end)])
        lines = self.lines
        changed = lines[first][:left] + new + lines[last][right:]
        if first and lines[first - 1].endswith("\r"):  # a new \n may join it
            first, changed = first - 1, lines[first - 1] + changed
        pieces = split_lines(changed)
        lines[first : last + 1] = pieces if last == len(lines) - 1 else pieces[:-1]
        self._text = self._starts = None

    def _encoded(self, text: str) -> bytes:
        return text.encode(self._codec, "replace")

    def _line_starts(self) -> list[int]:
        if self._starts is None:
            self._starts = list(accumulate(map(len, self.lines[:-1]), initial=0))
        return self._starts
