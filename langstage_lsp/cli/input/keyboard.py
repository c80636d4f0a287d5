"""Where lines come from: a pipe here, or a person at the screen."""

import asyncio
import contextlib
import functools
import sys
import threading
from abc import ABC, abstractmethod
from typing import TextIO

from langstage_lsp.cli.output.streams import err

QUIT = (":quit", ":q", ":exit")


class Stop(Exception):
    """The user pressed Ctrl-C."""


class Keyboard(ABC):
    """Reading raises EOFError when the user leaves, and Stop. A cancelled read loses no line."""

    live = False  # whether a person can type while a turn runs
    commands: tuple[str, ...] = ()  # to offer as completions

    @abstractmethod
    async def message(self) -> str: ...

    @abstractmethod
    async def answer(self, prompt: str, draft: str = "", words: tuple[str, ...] = ()) -> str:
        """A line for the question that was just shown. `words` are offered as completions."""

    def give_back(self, text: str) -> None:
        """Returns text that the agent did not get to its author."""
        err(f"Not delivered: {text}\n")


class Lines(Keyboard):
    """Standard input, a line at a time. It is not touched until a line is wanted."""

    def __init__(self) -> None:
        self._next: asyncio.Future[str] | None = None

    async def message(self) -> str:
        return await self.answer("")

    async def answer(self, prompt: str, draft: str = "", words: tuple[str, ...] = ()) -> str:
        if sys.stdin is None:
            raise EOFError
        if sys.stdin.isatty():
            err(f"{prompt}> ")
        self._next = self._next or self._read()
        line = await asyncio.shield(self._next)
        if not line or line.strip() in QUIT:
            raise EOFError
        self._next = None
        return line.rstrip("\r\n")

    def _read(self) -> asyncio.Future[str]:
        """In a daemon thread, since Windows cannot poll a pipe, and exit must not wait for it."""
        loop = asyncio.get_running_loop()
        line: asyncio.Future[str] = loop.create_future()

        def read() -> None:
            text = ""
            with contextlib.suppress(OSError):
                text = _input().readline()
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(line.set_result, text)

        threading.Thread(target=read, daemon=True).start()
        return line


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_all() -> str:
    return _input().read()


@functools.cache
def _input() -> TextIO:
    """Not `sys.stdin`, whose lock Python needs at exit, while a thread may be waiting in it."""
    return open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False)
