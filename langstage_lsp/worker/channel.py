"""The worker's end of the pipe, out of the agent's reach."""

import asyncio
import contextlib
import faulthandler
import json
import os
import select
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from langstage_lsp.processes import kill_descendants, kill_tree
from langstage_lsp.protocol import pipe
from langstage_lsp.protocol.codec import structure

_EXIT_SECONDS = 0.5
_PIECE_BYTES = 2**16

Receiver = Callable[[pipe.ToWorker | None], object]


class Channel:
    """A thread waits for the front to go, since the agent may block the loop."""

    def __init__(self) -> None:
        self._input = os.dup(0)
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        faulthandler.enable()
        self._writing = threading.Lock()
        self._lines = pipe.Lines()
        self._orphaned = False

    def wait_for_load(self) -> pipe.Load:
        """The front sends nothing more until that is answered."""
        while not (lines := self._lines.feed(self._read())):
            if self._orphaned:
                self.exit(0)
        return structure(json.loads(lines[0]), pipe.Load)

    def listen(self, loop: asyncio.AbstractEventLoop, receiver: Receiver) -> None:
        """`receiver` is called on the loop, last of all with None."""

        def deliver(data: bytes) -> None:
            for line in self._lines.feed(data):
                receiver(structure(json.loads(line), pipe.ToWorker))
            if not data:
                receiver(None)

        def read_on_the_loop() -> None:  # a hop from a thread is a tenth of a short turn
            if not (data := self._read()):
                loop.remove_reader(self._input)
            deliver(data)

        def outlive_the_front() -> None:
            if sys.platform == "win32":  # whose loop cannot wait for a pipe
                while not self._orphaned:
                    loop.call_soon_threadsafe(deliver, self._read())
            else:
                hang_up = select.poll()
                hang_up.register(self._input, select.POLLHUP)
                hang_up.poll()
                self._orphaned = True
            time.sleep(_EXIT_SECONDS)
            self.exit(0)

        if sys.platform != "win32":
            loop.add_reader(self._input, read_on_the_loop)
        threading.Thread(target=outlive_the_front, daemon=True).start()

    def send(self, message: pipe.ToFront) -> None:
        data = pipe.line(message)
        with self._writing, contextlib.suppress(OSError):  # `listen` deals with a lost front
            self._output.write(data)
            self._output.flush()

    def exit(self, code: int) -> NoReturn:
        (kill_tree if self._orphaned else kill_descendants)(os.getpid())
        os._exit(code)

    def _read(self) -> bytes:
        if not (data := os.read(self._input, _PIECE_BYTES)):
            self._orphaned = True
        return data
