"""The worker's end of the pipe, out of the agent's reach."""

import contextlib
import faulthandler
import json
import os
import queue
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from langstage_lsp.processes import kill_descendants, kill_tree
from langstage_lsp.protocol import pipe
from langstage_lsp.protocol.codec import structure

_EXIT_SECONDS = 0.5

Receiver = Callable[[pipe.ToWorker | None], object]


class Channel:
    """Reads in a thread, so that it sees the front go even when the agent blocks the loop."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        faulthandler.enable()
        self._writing = threading.Lock()
        self._first: queue.SimpleQueue[pipe.ToWorker | None] = queue.SimpleQueue()
        self.receiver: Receiver = lambda _: None
        self._orphaned = False
        threading.Thread(target=self._read, daemon=True).start()

    def wait_for_load(self) -> pipe.Load:
        if not isinstance(load := self._first.get(), pipe.Load):
            self.exit(0)
        return load

    def send(self, message: pipe.ToFront) -> None:
        data = pipe.line(message)
        with self._writing, contextlib.suppress(OSError):  # the reader deals with a lost front
            self._output.write(data)
            self._output.flush()

    def exit(self, code: int) -> NoReturn:
        (kill_tree if self._orphaned else kill_descendants)(os.getpid())
        os._exit(code)

    def _read(self) -> None:
        with contextlib.suppress(ValueError):  # half a line, from a front that was killed
            for line in self._input:
                message: pipe.ToWorker = structure(json.loads(line), pipe.ToWorker)
                (self._first.put if isinstance(message, pipe.Load) else self.receiver)(message)
        self._orphaned = True
        self._first.put(None)
        self.receiver(None)
        time.sleep(_EXIT_SECONDS)
        self.exit(0)
