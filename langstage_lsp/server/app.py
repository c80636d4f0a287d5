"""The server object that every handler is given."""

import asyncio
import contextlib
import signal
import sys
from collections.abc import Mapping
from typing import Any

import psutil
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from langstage_lsp import __version__
from langstage_lsp.conversations.host import Host
from langstage_lsp.conversations.spawn import Process
from langstage_lsp.events import Signal, background
from langstage_lsp.protocol.params import ClientSettings
from langstage_lsp.server import wire
from langstage_lsp.server.rpc import Protocol

_CLIENT_SECONDS = 10
_CLOSING_SECONDS = 3.5
_EDITOR_POLL_SECONDS = 2


class Server(LanguageServer):
    """`host` exists from `initialize` on. `offer` is None unless the client speaks our protocol.

    pygls allows one handler for a method, so features share the common ones through signals.
    """

    protocol: Protocol
    host: Host

    def __init__(self, flags: Mapping[str, Any], spare: Process) -> None:
        super().__init__("langstage-lsp", __version__, protocol_cls=Protocol)
        self.flags = flags
        self.spare = spare
        self.offer: dict[str, Any] | None = None
        self.settings = ClientSettings()
        self.initialized = Signal[[]]()
        self.settings_changed = Signal[[]]()
        self.leaving = Signal[[]]()  # before the editor's open requests are cancelled
        self.closing = contextlib.AsyncExitStack()
        self._inbox: asyncio.Queue[Any] = asyncio.Queue()

    def tell(self, method: str, params: object) -> None:
        """Sends one of our own notifications, if the client knows them."""
        if self.offer is not None:
            self.protocol.notify(method, params)

    async def ask(self, method: str, params: object, seconds: float = _CLIENT_SECONDS) -> Any:
        """The client's result as plain JSON. Raises TimeoutError or a JsonRpcException."""
        async with asyncio.timeout(seconds):
            return await self.protocol.send_request_async(method, params)

    def stop(self) -> None:
        self._inbox.put_nowait(wire.END)

    def end_with(self, editor: int | None) -> None:
        """An editor that dies may leave our input open in one of its other children."""

        async def watch(process: psutil.Process) -> None:
            with contextlib.suppress(psutil.Error):
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    await asyncio.sleep(_EDITOR_POLL_SECONDS)
            self.stop()

        if editor and editor > 0 and psutil.pid_exists(editor):  # it does not, from a container
            background(watch(psutil.Process(editor)))

    async def run(self) -> int:
        writer = wire.Writer()
        self.protocol.set_writer(writer)
        wire.read_into(self._inbox)
        if sys.platform != "win32":
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                asyncio.get_running_loop().add_signal_handler(number, self.stop)
        try:
            await self._serve()
        finally:
            self.leaving.emit()
            await asyncio.wait([background(self.closing.aclose())], timeout=_CLOSING_SECONDS)
            self.spare.release()
            writer.close()
        return 0 if self.protocol._shutdown else 1

    async def _serve(self) -> None:
        while (message := await self._inbox.get()) is not wire.END:
            if isinstance(message, dict) and message.get("method") == types.EXIT:
                return
            self.protocol.receive(message)
            await asyncio.sleep(0)  # an async handler starts before the next message is read
