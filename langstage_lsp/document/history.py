"""Writes a conversation's frames as markdown that only ever grows at its end."""

from io import StringIO

from langstage_lsp.document import blocks
from langstage_lsp.document.escaping import Escaper
from langstage_lsp.document.speakers import Speakers, Speech
from langstage_lsp.protocol import frames as f


class History:
    """A replay gives the same text as the live stream did.

    `asked` says where each interrupt ends, by id. An `archive` has tool calls and subagents' text
    in full, and does not say how to answer.
    """

    def __init__(self, preamble: str, archive: bool = False) -> None:
        self.asked: dict[str, int] = {}
        self._archive = archive
        self._out = StringIO()
        self._out.write(preamble)
        self._speakers = Speakers()
        self._speaking: tuple[str, str] | None = None
        self._speech: list[str] = []
        self._escaper = Escaper()
        self._questions = 0
        self._in_list = False

    @property
    def text(self) -> str:
        return self._out.getvalue()

    def add(self, frames: list[f.Frame]) -> None:
        for frame in self._speakers.in_turn(frames):
            match frame:
                case f.Content() | f.Reasoning() if self._archive or not frame.parent:
                    self._say(frame)
                case f.Interrupt():
                    for question in blocks.questions(frame, self._questions + 1, self._archive):
                        self._questions += 1
                        self._write(question)
                    self.asked[frame.id] = self._out.tell()
                case f.TurnEnd():
                    self._end_speech()
                    self._questions = 0
            if block := (self._archive and blocks.in_full(frame)) or blocks.block(frame):
                self._write(block)

    def _say(self, piece: Speech) -> None:
        margin = "> " if piece.type == "reasoning" or piece.parent else ""
        if self._speaking != (piece.type, piece.message_id):
            self._end_speech()
            self._speaking, self._escaper = (piece.type, piece.message_id), Escaper()
            self._in_list = False
            self._out.write(f"\n\n{margin}")
        self._speech.append(safe := self._escaper.feed(piece.content.replace("\n", f"\n{margin}")))
        self._out.write(safe)

    def _end_speech(self) -> None:
        rest = self._escaper.flush()
        self._out.write(rest + blocks.fence_left_open("".join([*self._speech, rest])))
        self._speaking, self._speech = None, []

    def _write(self, block: str) -> None:
        self._end_speech()
        item = block.startswith("- ")
        self._out.write(("\n" if item and self._in_list else "\n\n") + block)
        self._in_list = item
