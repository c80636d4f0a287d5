"""Chooses where a graph's memory is kept."""

import contextlib
import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING, Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from langstage_lsp.protocol.pipe import Load
from langstage_lsp.storage.checkpoints import Checkpoints
from langstage_lsp.worker import specs
from langstage_lsp.worker.checkpoints.inline import InlineAsync
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver
from langstage_lsp.worker.failures import AgentError

if TYPE_CHECKING:
    from langstage_lsp.worker.checkpoints.postgres_login import Login

Saver = BaseCheckpointSaver[Any]


async def attach_saver(
    graph: Any, load: Load, login: "Login | None", cleanup: contextlib.AsyncExitStack
) -> Saver:
    """A graph keeps its own checkpointer if that is durable, and gets ours if not."""
    saver: Saver
    if await _is_durable(graph.checkpointer):
        saver = await _made_async(graph.checkpointer)
    else:
        saver = _postgres(load, login, cleanup) if login else sqlite_saver(load, cleanup)
    graph.checkpointer = saver
    if load.expects_store and graph.store is None:
        from langstage_lsp.storage.items import Items
        from langstage_lsp.worker.checkpoints.store import DurableStore

        items = Items(Path(load.state) if load.state else None)
        cleanup.callback(items.close)
        graph.store = DurableStore(items)
    return saver


def sqlite_saver(load: Load, cleanup: contextlib.AsyncExitStack) -> CompactSqliteSaver:
    database = Checkpoints(Path(load.state) if load.state else None)
    cleanup.callback(database.close)
    return CompactSqliteSaver(database)


def _postgres(load: Load, login: "Login", cleanup: contextlib.AsyncExitStack) -> Saver:
    try:
        from langstage_lsp.worker.checkpoints.postgres import PostgresSaver
    except ImportError as missing:
        raise AgentError(
            "`storage.checkpoints` needs langstage-lsp's `postgres` extra: pip install "
            f"langgraph-checkpoint-postgres 'psycopg[binary]' ({missing})."
        ) from None
    # A checkpoint can name code to run. With our own agents, the workspace that chose the
    # database has run none of its own, and must not start now.
    trusted = not specs.is_ours(load.source.target)
    serde = JsonPlusSerializer(pickle_fallback=trusted, allowed_msgpack_modules=trusted or None)
    saver = PostgresSaver(login, serde)
    cleanup.callback(saver.close)
    if load.state is None:
        cleanup.push_async_callback(saver.erase_written)
    return saver


async def _is_durable(saver: Any) -> bool:
    connection, files = getattr(saver, "conn", None), "PRAGMA database_list"
    if isinstance(connection, sqlite3.Connection):
        return bool(connection.execute(files).fetchone()[2])
    if type(connection).__module__.startswith("aiosqlite"):
        await saver.setup()
        return bool((await saver.conn.execute_fetchall(files))[0][2])
    return isinstance(saver, BaseCheckpointSaver) and not isinstance(saver, InMemorySaver)


async def _made_async(saver: Saver) -> Saver:
    try:
        await saver.aget_tuple({"configurable": {"thread_id": "langstage-probe"}})
    except NotImplementedError:
        inline: Saver = object.__new__(type(type(saver).__name__, (InlineAsync, type(saver)), {}))
        vars(inline).update(vars(saver))
        return inline
    return saver
