"""For pipes and scripts: standard output has the reply, or the frames, and nothing else."""

from collections.abc import Sequence

from langstage_lsp.cli.output.streams import err, out
from langstage_lsp.cli.output.text import signature
from langstage_lsp.cli.output.view import Line, View
from langstage_lsp.display import one_line
from langstage_lsp.document.speakers import Speakers
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.codec import dumps


class PlainView(View):
    def __init__(self) -> None:
        self._speakers = Speakers()
        self._message: str | None = None
        self._mid_line = False

    def __call__(self, frames: list[f.Frame]) -> None:
        for frame in self._speakers.in_turn(frames):
            match frame:
                case f.Content(parent=None) if frame.content:
                    self._write(frame.message_id, frame.content)
                case f.ToolStart(parent=None):
                    self._end_line()
                    self.notice(f"[{one_line(frame.name)}] {signature(frame.args)}".rstrip())
                case f.AutoApproved(request):
                    self.notice(f"[{one_line(request.action)}] allowed by a rule: {request.rule}")
                case f.Progress():
                    self.notice(frame.content)
                case f.Error():
                    self._end_line()
                    self.problem(frame.error, frame.traceback)
                case f.TurnEnd():
                    self._end_line()
                    self._message = None

    def show(self, lines: Sequence[Line], card: bool = False) -> None:
        err("".join(f"{line.text}\n" for line in lines))

    def _write(self, message: str, text: str) -> None:
        if self._message not in (None, message):
            self._end_line()
            out("\n")
        self._message, self._mid_line = message, not text.endswith("\n")
        out(text)

    def _end_line(self) -> None:
        if self._mid_line:
            self._mid_line = False
            out("\n")


class JsonView(PlainView):
    def __call__(self, frames: list[f.Frame]) -> None:
        out("".join(f"{dumps(self._as_asked(frame))}\n" for frame in frames))

    def problem(self, text: str, traceback: str | None = None) -> None:
        self([f.Error(text, traceback)])

    def _as_asked(self, frame: f.Frame) -> f.Frame:
        return f.Error(frame.error) if isinstance(frame, f.Error) and not self.debug else frame
