"""An agent's memory in PostgreSQL, through LangGraph's own saver."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psycopg
from langgraph.checkpoint import postgres
from langgraph.checkpoint.serde.base import SerializerProtocol
from psycopg.rows import DictRow, dict_row

from langstage_lsp.config import credentials
from langstage_lsp.config.addresses import MASK
from langstage_lsp.worker.checkpoints.postgres_login import Login
from langstage_lsp.worker.failures import AgentError

_SETUP_LOCK = "SELECT pg_try_advisory_lock(hashtext('langstage-lsp setup')) AS taken"
_POLL_SECONDS = 0.05


class PostgresSaver(postgres.PostgresSaver):
    """Has one connection, in one thread, so a cancelled turn's writes land before the next reads.

    psycopg's async connections would not run on the event loop that Windows uses.
    """

    def __init__(self, login: Login, serde: SerializerProtocol) -> None:
        self.written: set[str] = set()
        self._login = login
        self._thread = ThreadPoolExecutor(1)
        self._link = self._connect()
        super().__init__(self._link, serde=serde)
        self._perform(self._migrate)

    def close(self) -> None:
        self._thread.submit(self._link.close)

    async def aget_tuple(self, config: Any) -> Any:
        return await self._apart(lambda: self.get_tuple(config))

    async def alist(self, config: Any, **options: Any) -> AsyncIterator[Any]:
        for saved in await self._apart(lambda: list(self.list(config, **options))):
            yield saved

    async def aput(self, config: Any, checkpoint: Any, metadata: Any, new_versions: Any) -> Any:
        self.written.add(config["configurable"]["thread_id"])
        return await self._apart(lambda: self.put(config, checkpoint, metadata, new_versions))

    async def aput_writes(
        self, config: Any, writes: Any, task_id: str, task_path: str = ""
    ) -> None:
        await self._apart(lambda: self.put_writes(config, writes, task_id, task_path))

    async def adelete_thread(self, thread_id: str) -> None:
        await self._apart(lambda: self.delete_thread(thread_id))

    async def aget_delta_channel_history(self, *, config: Any, channels: Any) -> Any:
        read = self.get_delta_channel_history
        return await self._apart(lambda: read(config=config, channels=channels))

    async def erase_written(self) -> None:
        with contextlib.suppress(AgentError):
            for thread in self.written.copy():
                await self.adelete_thread(thread)

    async def _apart(self, operation: Callable[[], Any]) -> Any:
        return await asyncio.wrap_future(self._thread.submit(self._perform, operation))

    def _perform(self, operation: Callable[[], Any]) -> Any:
        """Every operation can safely be repeated, so one that met a restart is."""
        for last_try in (False, True):
            if self._link.closed:
                self.conn = self._link = self._connect()
            try:
                return operation()
            except psycopg.Error as error:
                if last_try or not self._link.closed:
                    raise self._failure("failed", error) from None
        return None

    def _connect(self) -> psycopg.Connection[DictRow]:
        parameters: dict[str, Any] = self._login.parameters
        try:
            return psycopg.Connection[DictRow].connect(
                autocommit=True, row_factory=dict_row, **parameters
            )
        except psycopg.Error as error:
            raise self._failure("could not be reached", error) from None

    def _migrate(self) -> None:
        """Two editors may start at once. To wait in the database would deadlock its indexing."""
        while not (self._link.execute(_SETUP_LOCK).fetchone() or {})["taken"]:
            time.sleep(_POLL_SECONDS)
        self.setup()
        self._link.execute("SELECT pg_advisory_unlock_all()")

    def _failure(self, what: str, error: psycopg.Error) -> AgentError:
        origin, password = self._login.origin, self._login.parameters["password"]
        cause = str(error).replace(password, MASK) if password else str(error)
        if not password and "password" in cause:
            where = credentials.path()
            cause = (
                "it wants a password, and your own settings name none for this host. "
                f'Add ["{origin}"] with password_env = "A_VARIABLE" to {where}.'
            )
        return AgentError(f"The PostgreSQL database at {origin} {what}: {cause}")
