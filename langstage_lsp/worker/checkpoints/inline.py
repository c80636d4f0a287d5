"""Async methods for a sync checkpointer."""

from collections.abc import AsyncIterator
from typing import Any


class InlineAsync:
    """Calls the sync methods in place. A hop to a thread costs more than a local write does,
    and a connection may belong to this thread.
    """

    async def aget_tuple(self: Any, config: Any) -> Any:
        return self.get_tuple(config)

    async def alist(self: Any, config: Any, **options: Any) -> AsyncIterator[Any]:
        for saved in list(self.list(config, **options)):
            yield saved

    async def aput(
        self: Any, config: Any, checkpoint: Any, metadata: Any, new_versions: Any
    ) -> Any:
        return self.put(config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self: Any, config: Any, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        self.put_writes(config, writes, task_id, task_path)

    async def adelete_thread(self: Any, thread_id: str) -> None:
        self.delete_thread(thread_id)

    async def aget_delta_channel_history(self: Any, *, config: Any, channels: Any) -> Any:
        return self.get_delta_channel_history(config=config, channels=channels)
