"""Cuts streaming markdown into blocks, so that each is laid out once and not at every token."""

import re

_FENCE = re.compile(r"\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})")


class Blocks:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._last: list[str] = []  # the pieces of a line that has not ended
        self._fence: str | None = None  # the line that opened the code block that we are in
        self._fence_at = 0
        self._mark = ""

    def feed(self, text: str) -> list[str]:
        """Returns the blocks that are now complete."""
        done: list[str] = []
        for index, piece in enumerate(text.split("\n")):
            if index:
                done += self._end_line()
            if piece and not self._last and self._starts_block(piece):
                done += self._cut()
            if piece:
                self._last.append(piece)
        return done

    def finish(self) -> list[str]:
        done = self._end_line() + self._cut()
        self._fence = None
        return done

    def tail(self, lines: int, width: int) -> str:
        """About the last screenful of the unfinished block, as markdown that stands alone."""
        room = lines * width
        self._last = ["".join(self._last)] if self._last else []
        kept = [self._last[0][-room:]] if self._last else []
        room -= sum(map(len, kept))
        start = len(self._lines)
        while start and room > 0 and len(kept) < lines:
            start -= 1
            kept.append(self._lines[start][-room:])
            room -= len(kept[-1])
        if self._fence and self._fence_at < start:
            kept.append(self._fence)
        return "\n".join(reversed(kept))

    def _starts_block(self, piece: str) -> bool:
        after_gap = bool(self._lines) and not self._lines[-1].strip()
        return after_gap and not self._fence and not piece[0].isspace()

    def _end_line(self) -> list[str]:
        line, self._last = "".join(self._last), []
        self._lines.append(line)
        if not self._fence:
            if opening := _FENCE.match(line):
                self._fence, self._mark, self._fence_at = line, opening[1], len(self._lines) - 1
        elif self._closes(self._fence, line):
            opened_at_margin, self._fence = self._fence.startswith(self._mark), None
            return self._cut() if opened_at_margin else []
        return []

    def _closes(self, fence: str, line: str) -> bool:
        mark = line.strip()
        is_mark = mark.startswith(self._mark) and not mark.strip(self._mark[0])
        return is_mark and line.index(mark) < fence.index(self._mark) + 4

    def _cut(self) -> list[str]:
        block, self._lines = "\n".join(self._lines), []
        return [block] if block.strip() else []
