"""Cuts streaming markdown into blocks, so that each is laid out once and not at every token."""

from langstage_lsp.display import Fence


class Blocks:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._last: list[str] = []  # the pieces of a line that has not ended
        self._fence: Fence | None = None  # of the code block that we are in
        self._fence_at = 0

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
            kept.append(self._lines[self._fence_at])
        return "\n".join(reversed(kept))

    def _starts_block(self, piece: str) -> bool:
        after_gap = bool(self._lines) and not self._lines[-1].strip()
        return after_gap and not self._fence and not piece[0].isspace()

    def _end_line(self) -> list[str]:
        line, self._last = "".join(self._last), []
        self._lines.append(line)
        if not self._fence:
            self._fence, self._fence_at = Fence.opened_by(line), len(self._lines) - 1
        elif self._fence.is_closed_by(line):
            opened_at_margin, self._fence = self._fence.column == 0, None
            return self._cut() if opened_at_margin else []
        return []

    def _cut(self) -> list[str]:
        block, self._lines = "\n".join(self._lines), []
        return [block] if block.strip() else []
