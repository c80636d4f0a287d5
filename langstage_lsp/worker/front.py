"""Lets code that runs in the worker call the front's `Supervisor.methods`, from any thread."""

import asyncio
from concurrent.futures import Future
from typing import Any

from langstage_lsp.protocol.calls import Calls
from langstage_lsp.protocol.pipe import Load

load: Load | None = None  # what the front asked this worker to load
_link: tuple[Calls, asyncio.AbstractEventLoop] | None = None


def connect(calls: Calls, loop: asyncio.AbstractEventLoop) -> None:
    global _link
    _link = calls, loop


def call(method: str, **params: Any) -> Future[Any] | None:
    """None if this process is not a worker. Never block the loop's own thread on the result."""
    if _link is None:
        return None
    calls, loop = _link
    return asyncio.run_coroutine_threadsafe(calls.call(method, **params), loop)
