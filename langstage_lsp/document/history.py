"""Writes a conversation's frames as markdown that only ever grows at its end."""

from collections import Counter
from io import StringIO

from langstage_lsp.document import blocks
from langstage_lsp.document.escaping import Escaper
from langstage_lsp.protocol import frames as f

Text = f.Content | f.Reasoning


class History:
    """A replay gives the same text as the live stream did.

    `asked` says where each interrupt ends, by id. A subagent's own text is left out.
    """

    def __init__(self, preamble: str) -> None:
        self.asked: dict[str, int] = {}
        self._out = StringIO()
        self._out.write(preamble)
        self._speaking: Text | None = None
        self._speech: list[str] = []
        self._escaper = Escaper()
        self._waiting: dict[tuple[str, str], list[Text]] = {}
        self._running = Counter[str]()
        self._questions = 0
        self._in_list = False

    @property
    def text(self) -> str:
        return self._out.getvalue()

    def add(self, frames: list[f.Frame]) -> None:
        for frame in frames:
            match frame:
                case f.Content(parent=None) | f.Reasoning(parent=None):
                    self._hear(frame)
                case f.NodeStart(parent=None):
                    self._running[frame.node.rpartition(":")[2]] += 1
                case f.NodeEnd(parent=None):
                    self._running[frame.node.rpartition(":")[2]] -= 1
                    while self._waiting and not self._is_busy():
                        self._next_speaker()
                case f.Interrupt():
                    for question in blocks.questions(frame, self._questions + 1):
                        self._questions += 1
                        self._write(question)
                    self.asked[frame.id] = self._out.tell()
                case f.TurnEnd():
                    self._end_speeches()
                    self._running.clear()
                    self._questions = 0
            if block := blocks.block(frame):
                self._write(block)

    def _hear(self, piece: Text) -> None:
        """Parallel nodes speak at once, so one streams while the others wait."""
        if self._speaking and _key(piece) == _key(self._speaking):
            self._say(piece)
            return
        self._waiting.setdefault(_key(piece), []).append(piece)
        follows = self._speaking and self._speaking.node == piece.node
        if not self._is_busy(beside=1 if follows else 0):
            self._next_speaker(_key(piece) if follows else None)

    def _is_busy(self, beside: int = 0) -> bool:
        return self._speaking is not None and self._running[self._speaking.node] > beside

    def _next_speaker(self, key: tuple[str, str] | None = None) -> None:
        self._end_speech()
        pieces = self._waiting.pop(key or next(iter(self._waiting)))
        self._speaking, self._escaper, self._in_list = pieces[0], Escaper(), False
        self._out.write("\n\n> " if pieces[0].type == "reasoning" else "\n\n")
        for piece in pieces:
            self._say(piece)

    def _say(self, piece: Text) -> None:
        quoted = piece.content.replace("\n", "\n> ") if piece.type == "reasoning" else piece.content
        self._speech.append(safe := self._escaper.feed(quoted))
        self._out.write(safe)

    def _end_speech(self) -> None:
        rest = self._escaper.flush()
        self._out.write(rest + blocks.fence_left_open("".join([*self._speech, rest])))
        self._speaking, self._speech = None, []

    def _end_speeches(self) -> None:
        while self._waiting:
            self._next_speaker()
        self._end_speech()

    def _write(self, block: str) -> None:
        self._end_speeches()
        item = block.startswith("- ")
        self._out.write(("\n" if item and self._in_list else "\n\n") + block)
        self._in_list = item


def _key(piece: Text) -> tuple[str, str]:
    return piece.type, piece.message_id
