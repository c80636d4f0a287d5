"""The event loop that the agent runs on."""

import asyncio
from typing import Any


def new_loop() -> asyncio.AbstractEventLoop:
    """asyncio's own, except that a task does not wake the loop that is running it.

    LangGraph hands over each token with `call_soon_threadsafe`, which costs a system call.
    """
    loop = asyncio.new_event_loop()
    with_waking, running_here = loop.call_soon_threadsafe, asyncio._get_running_loop

    def call_soon_threadsafe(callback: Any, *args: Any, context: Any = None) -> asyncio.Handle:
        # A signal handler runs in this thread too, but outside any task while the loop sleeps.
        awake = running_here() is loop and asyncio.current_task(loop)
        return (loop.call_soon if awake else with_waking)(callback, *args, context=context)

    loop.call_soon_threadsafe = call_soon_threadsafe  # type: ignore[method-assign, assignment]
    return loop
