"""Starts the worker's process. It imports little, so that the worker gets a head start."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any, cast

# The worker ends itself when the front dies, unless C code holds its interpreter's lock.
_GUARD = 'read -r line; sleep 1; kill -s KILL -- "-$0" 2>/dev/null'


class Process(asyncio.SubprocessProtocol):
    """A worker that has imported LangGraph and waits to be told what to load."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self.on_data: Callable[[bytes], None] = lambda _: None
        self.exited: asyncio.Future[int] = loop.create_future()
        self.drained: asyncio.Future[None] = loop.create_future()
        self._guard: subprocess.Popen[bytes] | None = None

    @classmethod
    async def start(cls) -> "Process":
        # In a group of its own, the worker and its children can be ended together,
        # and Ctrl-C in a terminal does not reach them.
        apart: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        environment = {k: v for k, v in os.environ.items() if k != "LANGSTAGE_SOCKET"}
        command = [sys.executable, "-P", "-m", "langstage_lsp.worker"]
        loop = asyncio.get_running_loop()
        return (await loop.subprocess_exec(cls, *command, stderr=None, env=environment, **apart))[1]

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self._input = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        self.pid = self._transport.get_pid()
        if sys.platform != "win32":
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, str(self.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def write(self, data: bytes) -> None:
        if not self._input.is_closing():
            self._input.write(data)

    def close_input(self) -> None:
        self._input.close()

    def release(self) -> None:
        self._transport.close()
        if self._guard:
            with self._guard:
                self._guard.kill()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self.on_data(data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self.drained.set_result(None)

    def process_exited(self) -> None:
        self.exited.set_result(self._transport.get_returncode() or 0)
