"""The front's handle on one worker."""

import asyncio
import itertools
import json
import signal
from collections.abc import Callable

from langstage_lsp.conversations.spawn import Process
from langstage_lsp.events import Signal, background
from langstage_lsp.processes import Children, kill_group, kill_tree
from langstage_lsp.protocol import pipe
from langstage_lsp.protocol.calls import Calls, Method
from langstage_lsp.protocol.codec import structure
from langstage_lsp.protocol.frames import Error

STOPPED_BY_FORCE = "The agent was restarted, because nothing else could stop a cancelled turn."
_CLOSE_SECONDS = 1

Listener = Callable[[pipe.Began | pipe.Output | pipe.Done], None]


class Worker:
    """`files` has the digest of each source file, as this process read it."""

    def __init__(self, process: Process, load: pipe.Load, methods: dict[str, Method]) -> None:
        self.load = load
        self.files: dict[str, str] = {}
        self.imported = Signal[[]]()
        self.loaded: asyncio.Future[pipe.Loaded] = asyncio.get_running_loop().create_future()
        self.calls = Calls(self.send, methods)
        self.turns = 0
        self.outdated = False
        self._process = process
        self._numbers = itertools.count(1)
        self._runs: dict[int, Listener] = {}
        self._children = Children()
        self._lines = pipe.Lines()
        self._why_ended: str | None = None
        self.ended = background(self._mourn())
        process.on_data = self._read
        self.send(load)

    @property
    def alive(self) -> bool:
        return self._why_ended is None and not self._process.exited.done()

    def send(self, message: pipe.ToWorker) -> None:
        self._process.write(pipe.line(message))

    def listen(self, listener: Listener) -> int:
        """Numbers a new run. Its listener hears one `Done`, even if the process dies."""
        number = next(self._numbers)
        self._runs[number] = listener
        return number

    def kill(self, why: str) -> None:
        self._why_ended = self._why_ended or why
        if not self._process.exited.done():
            kill_tree(self._process.pid)

    def close(self) -> None:
        """Gives a loaded agent a moment to run its exit handlers."""
        self._why_ended = self._why_ended or "The agent was stopped."
        self._process.close_input()
        patience = _CLOSE_SECONDS if self.loaded.done() else 0
        asyncio.get_running_loop().call_later(patience, self.kill, self._why_ended)

    def _read(self, data: bytes) -> None:
        for line in self._lines.feed(data):
            self._receive(line)

    def _receive(self, line: bytes) -> None:
        try:
            message: pipe.ToFront = structure(json.loads(line), pipe.ToFront)
        except ValueError as error:  # a run whose end we missed would never end
            self.kill(f"The agent's process sent something unreadable: {error}")
            return
        match message:
            case pipe.Began() | pipe.Output():
                self._runs[message.run](message)
            case pipe.Done():
                self._runs.pop(message.run)(message)
            case pipe.Imported():
                self.files[message.path] = message.digest
                self.imported.emit()
            case pipe.Spawned():
                self._children.add(message.pid)
            case pipe.Loaded():
                self.loaded.set_result(message)
            case _:
                self.calls.receive(message)

    async def _mourn(self) -> str:
        code = await self._process.exited
        kill_group(self._process.pid)
        # A child that left the group may hold the pipe open for ever.
        await asyncio.wait([self._process.drained], timeout=0.5)
        self._children.kill()
        self._process.release()
        why = self._why_ended = self._why_ended or _cause(code)
        self.calls.fail_all(why)
        runs, self._runs = self._runs, {}
        for number, listener in runs.items():
            listener(pipe.Done(number, error=Error(why)))
        return why


def _cause(code: int) -> str:
    if code == pipe.DEFIED:
        return STOPPED_BY_FORCE
    if code >= 0:
        return f"The agent's process exited with code {code}."
    return f"The agent's process was ended by signal {-code} ({signal.strsignal(-code)})."
