"""A server's threads: brought to where the next turn must start, copied, and erased."""

import asyncio
import contextlib
from typing import Any

from langgraph.constants import END
from langgraph_sdk.client import LangGraphClient
from langgraph_sdk.errors import ConflictError, NotFoundError

from langstage_lsp.protocol.pipe import EMPTY, Memory

# The server picks the id of a copy, so the thread that has our id only points to it.
_COPY = "langstage_copy"
_POLL_SECONDS = 0.05


class Threads:
    def __init__(self, client: LangGraphClient, patience: float) -> None:
        self._client = client
        self._patience = patience

    async def open(self, thread: str) -> str:
        """Returns the server's own id for it."""
        opened = await self._client.threads.create(thread_id=thread, if_exists="do_nothing")
        return _real_id(thread, opened)

    async def find(self, thread: str) -> str:
        return _real_id(thread, await self._client.threads.get(thread))

    async def state(self, id: str, checkpoint: str | None = None) -> Any:
        return await self._client.threads.get_state(id, checkpoint_id=checkpoint, subgraphs=True)

    async def prepare(self, memory: Memory) -> tuple[str, Any]:
        """The thread's id and its state. A run that stopped halfway is closed, never resumed."""
        id = await self.open(memory.thread)
        if memory.unfinished or memory.checkpoint is not None:
            await self.quiet(id)
        if memory.checkpoint == EMPTY:
            await self.erase(memory.thread)
            id = await self.open(memory.thread)
        state = await self.state(id)
        latest = checkpoint_of(state)
        if latest and (memory.unfinished or memory.checkpoint not in (None, latest)):
            # Keeps the finished writes, drops the rest, and makes that the thread's end.
            threads = self._client.threads
            await threads.update_state(id, None, as_node=END, checkpoint_id=memory.checkpoint)
            state = await self.state(id)
        return id, state

    async def cancel(self, id: str, run: str) -> None:
        with contextlib.suppress(NotFoundError, ConflictError):  # it has ended meanwhile
            await self._client.runs.cancel(id, run)

    async def cancel_all(self, id: str) -> bool:
        runs = await self._client.runs.list(id, select=["run_id", "status"])
        going = [run["run_id"] for run in runs if run["status"] in ("pending", "running")]
        for run in going:
            await self.cancel(id, run)
        return bool(going)

    async def quiet(self, id: str) -> None:
        """Stops any run that outlived its turn, as one does whose connection was lost."""
        async with asyncio.timeout(self._patience):
            while await self.cancel_all(id):
                await asyncio.sleep(_POLL_SECONDS)

    async def copy(self, thread: str, into: str) -> None:
        copied: Any = await self._client.threads.copy(await self.find(thread))  # type: ignore[func-returns-value]
        await self._client.threads.create(thread_id=into, metadata={_COPY: copied["thread_id"]})

    async def erase(self, thread: str) -> None:
        with contextlib.suppress(NotFoundError):
            for id in dict.fromkeys([await self.find(thread), thread]):
                with contextlib.suppress(NotFoundError):
                    await self._client.threads.delete(id)


def checkpoint_of(state: Any) -> str:
    return str((state.get("checkpoint") or {}).get("checkpoint_id") or EMPTY)


def waiting(state: Any) -> dict[str, Any]:
    """The interrupts that can be answered. A task that failed holds its old answer, and would
    take that in place of a new one.
    """
    tasks = [task for task in state.get("tasks") or [] if not task.get("error")]
    unfinished = [task for task in tasks if task["name"] in state["next"] or not task.get("result")]
    return {asked["id"]: asked for task in unfinished for asked in task.get("interrupts") or []}


def _real_id(thread: str, described: Any) -> str:
    return str((described.get("metadata") or {}).get(_COPY) or thread)
