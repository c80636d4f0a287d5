"""One run of the agent: what it was asked, and what it sends back."""

import asyncio
from collections.abc import Callable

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
        self._timer: asyncio.TimerHandle | None = None
        self._spoke = False

    def begin(self, checkpoint: str, external: bool) -> None:
        """Must come before anything that cannot be run twice."""
        self._send(pipe.Began(self.request.run, checkpoint, external))

    def emit(self, frame: f.Frame) -> None:
        self._frames.append(frame)
        if not self._spoke and type(frame) in (f.Content, f.Reasoning):
            self._spoke = True
            self.flush()
        elif type(frame) is f.ToolStart or type(frame) is f.ToolEnd:
            # Before the next tool starts, since it may block the loop or end the process.
            asyncio.get_running_loop().call_soon(self.flush)
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_REFRESH_SECONDS, self.flush)

    def count(self, usage: f.Usage) -> None:
        self.usage = f.total(self.usage, usage)

    def flush(self) -> None:
        if not self.ending and (frames := self.take_frames()):
            self._send(pipe.Output(self.request.run, frames))

    def take_frames(self) -> list[f.Frame]:
        if self._timer:
            self._timer.cancel()
        frames, self._frames, self._timer = self._frames, [], None
        return f.joined(frames)
