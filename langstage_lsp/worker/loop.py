"""The event loop that the agent runs on."""

import asyncio
from typing import Any

_STREAM_QUEUES = "langgraph._internal._queue"


def new_loop() -> asyncio.AbstractEventLoop:
    """asyncio's own, except that a token made on the loop enters LangGraph's stream at once.

    LangGraph hands each over as if from another thread, which costs a system call and a callback.
    """
    loop = asyncio.new_event_loop()
    usual, running_here = loop.call_soon_threadsafe, asyncio._get_running_loop

    def call_soon_threadsafe(callback: Any, *args: Any, context: Any = None) -> Any:
        owner = type(getattr(callback, "__self__", None))
        if owner.__module__ == _STREAM_QUEUES and running_here() is loop:
            return callback(*args)
        return usual(callback, *args, context=context)

    loop.call_soon_threadsafe = call_soon_threadsafe  # type: ignore[method-assign, assignment]
    return loop
