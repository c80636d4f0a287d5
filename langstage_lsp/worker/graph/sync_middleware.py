"""Lets middleware that has only sync `wrap_*` hooks run in an async stream. LangChain refuses."""

import asyncio
from concurrent.futures import Future
from typing import Any

from langchain.agents.middleware import AgentMiddleware


def allow() -> None:
    """Must come before any agent is built."""
    for hook in ("wrap_model_call", "wrap_tool_call"):
        setattr(AgentMiddleware, f"a{hook}", _in_a_thread(hook))


def _in_a_thread(hook: str) -> Any:
    async def wrap(middleware: Any, request: Any, handler: Any) -> Any:
        loop, calls = asyncio.get_running_loop(), list[Future[Any]]()

        def sync_handler(request: Any) -> Any:
            calls.append(call := asyncio.run_coroutine_threadsafe(handler(request), loop))
            return call.result()

        try:
            return await asyncio.to_thread(getattr(middleware, hook), request, sync_handler)
        finally:
            for call in calls:  # a cancel does not cross the thread by itself
                call.cancel()

    return wrap
