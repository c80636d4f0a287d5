"""The server's end of the socket: notices a run, and dials it."""

import asyncio
import contextlib
import sys
from typing import Literal

from langstage_lsp.conversations.sources import Sources
from langstage_lsp.events import Signal, background
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.codec import ShapeError, structure
from langstage_lsp.protocol.params import Link
from langstage_lsp.runs import address
from langstage_lsp.runs import messages as m
from langstage_lsp.runs.connection import Connection
from langstage_lsp.runs.editor_side.foreign_run import ForeignRun
from langstage_lsp.runs.editor_side.own_run import OwnRun
from langstage_lsp.runs.editor_side.recent import Runs
from langstage_lsp.runs.editor_side.run import Run

_RETRY_SECONDS = (0.05, 0.2, 0.5, 1, 2, 5)  # then the socket is stale, until it changes
_PIPE_POLL_SECONDS = 1


class Dialler:
    def __init__(self) -> None:
        self.runs = Runs()
        self.link = Link("off", "")
        self.link_changed = Signal[[Link]]()
        self.warned = Signal[[str]]()
        self._generation = 0
        self._folder = Sources(None)
        self._dialled: object = None
        self._dialling: asyncio.Task[None] | None = None
        self._current: Run | None = None

    def connect(self, path: str) -> None:
        if self.link == Link("connected", path):
            return
        self.close()
        self._announce("waiting", path)
        try:
            address.prepare(path)
        except (OSError, ValueError) as error:
            self.warned.emit(f"Terminal runs cannot be reached at {path}: {error}")
        if sys.platform != "win32":
            self._folder = Sources(self._folder_changed)
            self._folder.watch([path])
        self._look()

    def disconnect(self, path: str) -> None:
        self.close()
        self._announce("off", path)

    def close(self) -> None:
        self._folder.close()
        if self._dialling:
            self._dialling.cancel()
        self._dialled = self._dialling = None
        self._part("cancelled", "Disconnected. The run goes on in its terminal.")

    def _folder_changed(self, paths: set[str]) -> None:
        self._look()
        if not paths:  # the watch is about to begin, and would miss a socket bound just now
            asyncio.get_running_loop().call_later(1, self._look)

    def _look(self) -> None:
        found = address.identity(self.link.socket)
        if self.link.state == "waiting" and found not in (None, self._dialled):
            if self._dialling:
                self._dialling.cancel()
            self._dialled, self._dialling = found, background(self._dial(self.link.socket, found))

    async def _dial(self, path: str, socket: object) -> None:
        """Dials one socket, and again for as long as it stays, if the connection drops."""
        delays = iter(_RETRY_SECONDS)
        while address.identity(path) == socket:
            try:
                if await self._converse(Connection(*await address.dial(path))):
                    delays = iter(_RETRY_SECONDS[1:])
            except address.Unusable as error:
                self.warned.emit(f"The terminal run at {path} is not shown: {error}.")
                if sys.platform != "win32":
                    return
                await _until_gone(path)
            except OSError:
                pass  # it is bound and does not listen yet, or it is stale
            delay = _PIPE_POLL_SECONDS if sys.platform == "win32" else next(delays, None)
            if delay is None:
                return
            await asyncio.sleep(delay)
            self._look()
        self._look()

    async def _converse(self, connection: Connection) -> bool:
        """Whether there was a run at the other end."""
        run = None
        try:
            async for message in connection.messages(m.FromRun):
                if run:
                    self.runs.keep(run)  # it may have been deleted while it was idle
                    run.receive(message)
                elif isinstance(message, m.Hello):
                    run = self._greet(connection, message)
        finally:
            if run and run.connection is connection:
                self._part("error", "The link to this run was lost before it ended.")
                self._announce("waiting", self.link.socket)
            background(_hang_up(connection))
        return run is not None

    def _greet(self, connection: Connection, hello: m.Hello) -> Run | None:
        if hello.version != m.VERSION:
            connection.send(m.HelloAck(m.VERSION))
            raise address.Unusable(
                f"it speaks version {hello.version} of the protocol, and this server speaks "
                f"version {m.VERSION}. It will ask in its terminal"
            )
        try:
            about = structure(hello.run, m.About)
        except ShapeError:
            return None
        connection.send(m.HelloAck(m.VERSION, hello.frames or None), m.Available())
        self._generation += 1
        run = self._current = self.runs.for_hello(about, OwnRun if hello.frames else ForeignRun)
        run.attach(connection, self._generation)
        self._announce("connected", self.link.socket)
        self.runs.changed.emit()
        return run

    def _part(self, outcome: f.Outcome, why: str) -> None:
        run, self._current = self._current, None
        if run:
            run.detach(outcome, why)

    def _announce(self, state: Literal["off", "waiting", "connected"], path: str) -> None:
        if self.link != (link := Link(state, path)):
            self.link = link
            self.link_changed.emit(link)


async def _hang_up(connection: Connection) -> None:
    connection.finish()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(1):
            async for _ in connection.messages(m.FromRun):
                pass
    await connection.close()


async def _until_gone(pipe: str) -> None:
    """Nothing tells two pipes of one name apart, so only a gap shows that a run is new."""
    with contextlib.suppress(OSError):
        while True:
            await asyncio.sleep(_PIPE_POLL_SECONDS)
            await Connection(*await address.dial(pipe)).close()
