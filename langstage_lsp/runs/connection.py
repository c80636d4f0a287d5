"""One connection's lines. Whatever is not a well-formed message stops here."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator
from types import UnionType
from typing import Any

from langstage_lsp.protocol.codec import dumps, loads, structure
from langstage_lsp.protocol.values import jsonable

MAX_LINE_BYTES = 8 * 2**20
_FLUSH_SECONDS = 3

logger = logging.getLogger(__name__)


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._finished = False

    def send(self, *messages: object) -> bool:
        """False, with nothing sent, if the other side would drop one for its size."""
        lines = [dumps(message).encode() for message in messages]
        if max(map(len, lines)) > MAX_LINE_BYTES:
            return False
        if not (self._finished or self._writer.is_closing()):
            self._writer.write(b"\n".join([*lines, b""]))
        return True

    def finish(self) -> None:
        """Sends no more, and goes on reading, so that the other side's last writes do not fail."""
        self._finished = True
        with contextlib.suppress(OSError):
            self._writer.write_eof() if self._writer.can_write_eof() else self._writer.close()

    async def messages(self, kinds: UnionType) -> AsyncIterator[Any]:
        async for line in self._lines():
            try:
                value = loads(line.decode("utf-8-sig"))
                message: Any = structure(jsonable(value), kinds)
            except (ValueError, RecursionError) as error:
                logger.info("Dropped a line from the socket: %.200s", error)
            else:
                yield message

    async def close(self) -> None:
        """What was sent still arrives, unless the other side has stopped reading."""
        self._writer.close()
        try:
            await asyncio.wait_for(asyncio.shield(self._writer.wait_closed()), _FLUSH_SECONDS)
        except OSError:  # a timeout is one
            self._writer.transport.abort()

    async def _lines(self) -> AsyncIterator[bytes]:
        line = bytearray()
        with contextlib.suppress(OSError):
            # All that has arrived, since a reset discards what the reader still holds.
            while data := await self._reader.read(MAX_LINE_BYTES):
                *ended, rest = data.split(b"\n")
                for last_piece in ended:
                    if len(line) + len(last_piece) <= MAX_LINE_BYTES:
                        yield bytes(line + last_piece)
                    line.clear()
                if len(line) <= MAX_LINE_BYTES:  # past that, only its end matters
                    line += rest
