"""One run of the agent: what it was asked, and what it sends back."""

import asyncio
from collections.abc import Callable

from attrs import evolve

from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol import pipe
from langstage_lsp.worker.stopping import Work

_REFRESH_SECONDS = 0.016


class Run:
    """Sends the first text at once, and then a batch for each screen refresh."""

    def __init__(self, request: pipe.Run, send: Callable[[pipe.ToFront], None]) -> None:
        self.request = request
        self.steering: list[str] = []
        self.usage: f.Usage | None = None
        self.work = Work()
        self.ending = False  # what is left goes with `Done`
        self._send = send
        self._frames: list[f.Frame] = []
        self._more_text: list[str] = []
        self._timer: asyncio.TimerHandle | None = None
        self._spoke = False

    def begin(self, checkpoint: str, external: bool) -> None:
        """Must come before anything that cannot be run twice."""
        self._send(pipe.Began(self.request.run, checkpoint, external))

    def emit(self, frame: f.Frame) -> None:
        self._end_text()
        self._frames.append(frame)
        if not self._spoke and type(frame) in (f.Content, f.Reasoning):
            self._spoke = True
            self.flush()
        elif type(frame) is f.ToolStart or type(frame) is f.ToolEnd:
            # Before the next tool starts, since it may block the loop or end the process.
            asyncio.get_running_loop().call_soon(self.flush)
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_REFRESH_SECONDS, self.flush)

    def extend(self, message_id: str, text: str) -> bool:
        """Adds to the last frame if that is this message's text, which costs less than a frame."""
        last = self._frames[-1] if self._frames else None
        if fits := type(last) is f.Content and last.message_id == message_id:
            self._more_text.append(text)
        return fits

    def count(self, usage: f.Usage) -> None:
        self.usage = f.total(self.usage, usage)

    def flush(self) -> None:
        if not self.ending and (frames := self.take_frames()):
            self._send(pipe.Output(self.request.run, frames))

    def take_frames(self) -> list[f.Frame]:
        if self._timer:
            self._timer.cancel()
        self._end_text()
        frames, self._frames, self._timer = self._frames, [], None
        return f.joined(frames)

    def _end_text(self) -> None:
        if self._more_text and isinstance(last := self._frames[-1], f.Content):
            self._frames[-1] = evolve(last, content="".join([last.content, *self._more_text]))
            self._more_text.clear()
