"""Moves LSP messages over standard input and output, without ever blocking the event loop."""

import asyncio
import contextlib
import os
import queue
import select
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import IO, Any

from attrs import frozen

from langstage_lsp.protocol.codec import loads

MAX_BODY_BYTES = 128 * 2**20
_MAX_HEADER_BYTES = 8192
_MAX_BACKLOG_BYTES = 16 * 2**20


@frozen
class Unreadable:
    """What stood in a message's place, and why it could not be used."""

    why: str


END = object()


def read_into(inbox: asyncio.Queue[Any]) -> None:
    """Fills the queue with JSON values and `Unreadable`s, and `END` when the input closes."""
    loop, stream = asyncio.get_running_loop(), os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that no child process can read the wire

    def read() -> None:
        for message in _messages(stream):
            loop.call_soon_threadsafe(inbox.put_nowait, message)
        loop.call_soon_threadsafe(inbox.put_nowait, END)

    threading.Thread(target=read, daemon=True).start()


def _messages(stream: IO[bytes]) -> Iterator[Any]:
    length, headed = None, False
    while line := stream.readline(_MAX_HEADER_BYTES):
        # Searching the line finds the next message again after a body of unknown length.
        _, named, value = line.lower().rpartition(b"content-length:")
        if line.strip():
            headed = True
            length = int(value) if named and value.strip().isdigit() and len(value) < 30 else length
        elif headed:
            yield _body(stream, length)
            length, headed = None, False


def _body(stream: IO[bytes], length: int | None) -> Any:
    if length is None:
        return Unreadable("The message has no Content-Length header with a number.")
    if length > MAX_BODY_BYTES:  # not waited for, since the header may be all that there is
        return Unreadable(f"A message's body holds at most {MAX_BODY_BYTES // 2**20} MB.")
    try:
        return loads(stream.read(length).decode())
    except ValueError as error:
        return Unreadable(f"The body is not JSON: {error}")


class Writer:
    """Writes in a thread. What a client is too slow for waits in a file, and not in memory."""

    def __init__(self) -> None:
        self._stream = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._queue: queue.SimpleQueue[bytes | tuple[int, int] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._pending: list[bytes] = []
        self._backlog = 0
        self._overflow: IO[bytes] | None = None
        self._thread = threading.Thread(target=self._drain, daemon=True)
        self._thread.start()

    def write(self, data: bytes) -> None:
        """Whatever one pass of the loop writes goes out together."""
        if not self._pending:
            asyncio.get_running_loop().call_soon(self._flush)
        self._pending.append(data)

    def close(self) -> None:
        self._flush()
        self._queue.put(None)
        self._thread.join(timeout=1)

    def _flush(self) -> None:
        data, self._pending = b"".join(self._pending), []
        with self._lock:
            if not data:
                return
            if not self._backlog and self._fits_now(data):
                self._send(data)  # waking the thread would take longer
                return
            if self._backlog < _MAX_BACKLOG_BYTES:
                self._queue.put(data)
            else:
                self._overflow = self._overflow or tempfile.TemporaryFile()  # noqa: SIM115
                self._queue.put((self._overflow.seek(0, os.SEEK_END), self._overflow.write(data)))
            self._backlog += len(data)

    def _fits_now(self, data: bytes) -> bool:
        if sys.platform == "win32":
            return False
        return len(data) <= select.PIPE_BUF and any(select.select([], [self._stream], [], 0))

    def _send(self, data: bytes) -> None:
        with contextlib.suppress(OSError):  # a client that is gone closes our input too
            self._stream.write(data)
            self._stream.flush()

    def _drain(self) -> None:
        while (item := self._queue.get()) is not None:
            data = item if isinstance(item, bytes) else self._read_back(*item)
            self._send(data)
            with self._lock:
                self._backlog -= len(data)
                if self._overflow and not self._backlog:
                    self._overflow.close()
                    self._overflow = None

    def _read_back(self, offset: int, size: int) -> bytes:
        with self._lock:
            assert self._overflow
            self._overflow.seek(offset)
            return self._overflow.read(size)
