"""Standard output and standard error, whatever they are connected to."""

import asyncio
import contextlib
import io
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from typing import TextIO, cast

from langstage_lsp.cli.output.text import harmless, uncoloured
from langstage_lsp.events import Signal

_LAST_WORDS_SECONDS = 0.5
_BACKLOG_LINES = 10_000

broken = Signal[[OSError]]()


def prepare() -> None:
    """Pipes and files get UTF-8 in any locale. A terminal gets what it can show."""
    for stream in cast(list[io.TextIOWrapper], [sys.stdout, sys.stderr]):
        stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def out(text: str) -> None:
    """Never raises, as it is called in mid-turn. A failure is announced on `broken`."""
    if error := _write(sys.stdout, text):
        broken.emit(error)


def err(text: str) -> None:
    _write(sys.stderr, text)


@contextlib.contextmanager
def agent_prints(show: Callable[[str], None]) -> Iterator[None]:
    """Hands `show` what the agent writes to the standard error that it inherits from us.

    Left alone, that would tear the prompt apart, and pass on any escape code that it logs.
    """
    loop, ours = asyncio.get_running_loop(), sys.stderr
    reading, writing = os.pipe()
    lines: queue.Queue[str] = queue.Queue(_BACKLOG_LINES)

    def pass_on() -> None:
        if batch := [lines.get() for _ in range(lines.qsize())]:
            show(uncoloured("".join(batch)).removesuffix("\n"))

    def listen() -> None:
        with open(reading, encoding="utf-8", errors="replace") as pipe:
            for line in pipe:
                lines.put(line)
                with contextlib.suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(pass_on)

    with open(os.dup(2), "w", encoding=ours.encoding, errors="replace", buffering=1) as sys.stderr:
        os.dup2(writing, 2)
        os.close(writing)
        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        try:
            yield
        finally:
            os.dup2(sys.stderr.fileno(), 2)
            sys.stderr = ours
            listener.join(_LAST_WORDS_SECONDS)
            pass_on()


def _write(stream: TextIO, text: str) -> OSError | None:
    try:
        stream.write(harmless(text))
        stream.flush()
    except OSError as error:
        with open(os.devnull, "w") as nowhere:  # or Python's own flush at exit would fail again
            os.dup2(nowhere.fileno(), stream.fileno())
        return error
    return None
