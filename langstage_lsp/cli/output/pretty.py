"""For a person at a terminal. What is finished is printed once; the rest is redrawn below it."""

import contextlib
import sys
import time
from collections.abc import Callable, Sequence

from langstage_lsp.cli.output.blocks import Blocks
from langstage_lsp.cli.output.calls import Calls, Row, todo_rows
from langstage_lsp.cli.output.painter import Painter
from langstage_lsp.cli.output.view import Line, View
from langstage_lsp.display import as_text, one_line
from langstage_lsp.document.speakers import Speakers, Speech
from langstage_lsp.protocol import frames as f

_RECALLED_MESSAGES = 5
_LIVE_STEPS = 4
_SPINNER = "|/-\\"


class PrettyView(View):
    """A screen calls `take` and `live` whenever `changed` asks it to."""

    def __init__(self, painter: Painter | None = None) -> None:
        self.changed: Callable[[], None] = self.flush
        self._paint = painter or Painter()
        self._finished: list[str] = []
        self._last_kind: str | None = None
        self._speakers = Speakers()
        self._speech: Speech | None = None
        self._blocks = Blocks()
        self._preview: tuple[object, list[str]] = (None, [])
        self._calls = Calls()
        self._todos: list[f.Todo] = []
        self._steering: list[str] = []
        self._started = 0.0

    def __call__(self, frames: list[f.Frame]) -> None:
        for frame in self._speakers.in_turn(frames):
            self._draw(frame)
        self.changed()

    def show(self, lines: Sequence[Line], card: bool = False) -> None:
        self._print(self._paint.lines(lines, card), None if card else "aside")

    def said(self, text: str, steering: bool = False) -> None:
        if steering:
            self._steering.append(text)
            self.changed()
        else:
            self._print(self._paint.lines([Line(f"› {text}".replace("\n", "\n  "), "bold")]))

    def recall(self, frames: list[f.Frame]) -> None:
        self._calls = Calls()
        starts = [n for n, x in enumerate(frames) if isinstance(x, f.TurnStart) and not x.decisions]
        if skipped := len(starts[:-_RECALLED_MESSAGES]):
            self.notice(f"Earlier messages: {skipped}. :export saves them all.")
        for frame in frames[starts[skipped] if skipped else 0 :]:
            if isinstance(frame, f.TurnStart) and frame.content is not None:
                self.said(frame.content)
            self([frame])
        self._end_turn()  # another window may be in the middle of one

    def take(self) -> str:
        """What has been finished since the last call."""
        rows, self._finished = self._finished, []
        return "".join(f"{row}\n" for row in rows)

    def flush(self) -> None:
        """Prints what is finished, while there is no screen to do so."""
        with contextlib.suppress(OSError):  # the terminal may have gone, and this is in mid-turn
            sys.stdout.write(self.take())
            sys.stdout.flush()

    def live(self, height: int) -> list[str]:
        """The rows that are still changing: at most `height`, at a cost that has a bound."""
        if not self.busy:
            return []
        seconds = time.monotonic() - self._started
        spinner = _SPINNER[int(seconds * 8) % len(_SPINNER)]
        status = f"{spinner} {self.activity or 'Working'} · {seconds:.0f} s · Ctrl-C stops"
        below = [
            *todo_rows(self._todos),
            *([Line(f"↳ {one_line(text)}", "dim")] for text in self._steering),
            [Line(status, "dim")],
        ]
        calls = self._calls.running(_LIVE_STEPS)[-height:]
        parts = [self._unfinished(height), self._glances(calls), self._glances(below[-height:])]
        return [row for part in parts if part for row in ("", *part)][-height:]

    def _draw(self, frame: f.Frame) -> None:
        match frame:
            case f.TurnStart():
                self.busy, self._started = True, time.monotonic()
            case f.Content(parent=None) | f.Reasoning(parent=None):
                self._speak(frame)
            case f.Content(parent=str(parent)):
                self._calls.remark(parent, frame.message_id, frame.content)
            case f.Custom(parent=str(parent)):
                self._calls.remark(parent, str(id(frame)), as_text(frame.data))
            case f.Custom(data) | f.Progress(data):
                self._print(self._glances([[Line(one_line(as_text(data)), "dim")]]), "aside")
            case f.ToolStart():
                if frame.parent is None and self._speech and self._speech.node == frame.node:
                    self._end_speech()
                self._calls.start(frame)
            case f.ToolEnd():
                self._print(self._glances(self._calls.end(frame)), "call")
            case f.Todos(parent=None):
                self._todos = frame.todos
            case f.AutoApproved(request):
                self.notice(f"A rule allowed {request.action}: {request.rule}")
            case f.Steer():
                self._end_speech()
                self._steering = self._steering[1:]
                self.said(frame.content)
            case f.Error():
                self._end_speech()
                self.problem(frame.error, frame.traceback)
            case f.TurnEnd(_, outcome, usage):
                self._end_turn()
                if outcome == "cancelled":
                    self.notice("Stopped.")
                elif usage:
                    self.notice(f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out")

    def _speak(self, piece: Speech) -> None:
        last = self._speech
        if last and (last.message_id, last.type) != (piece.message_id, piece.type):
            self._end_speech()
        self._speech = piece
        for block in self._blocks.feed(piece.content):
            self._print(self._prose(block))

    def _end_speech(self) -> None:
        for block in self._blocks.finish():
            self._print(self._prose(block))
        self._speech = None

    def _end_turn(self) -> None:
        self._end_speech()
        self._print(self._glances(todo_rows(self._todos)))
        self._todos, self._steering, self.busy = [], [], False

    def _unfinished(self, height: int) -> list[str]:
        width = self._paint.width
        source = self._blocks.tail(height, width)
        if self._preview[0] != (source, width):
            self._preview = (source, width), self._prose(source)
        return self._preview[1]

    def _prose(self, source: str) -> list[str]:
        style = "dim italic" if isinstance(self._speech, f.Reasoning) else ""
        rows = self._paint.markdown(source, style)
        filled = [index for index, row in enumerate(rows) if row]
        return rows[filled[0] : filled[-1] + 1] if filled else []

    def _glances(self, rows: list[Row]) -> list[str]:
        return [self._paint.glance(*row) for row in rows]

    def _print(self, rows: list[str], kind: str | None = None) -> None:
        """A blank row comes first, unless the rows before were of the same `kind`."""
        if rows:
            self._finished += rows if kind and kind == self._last_kind else ["", *rows]
            self._last_kind = kind
            self.changed()
