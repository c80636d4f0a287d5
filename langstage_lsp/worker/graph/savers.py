"""Chooses where a graph's memory is kept."""

import contextlib
import sqlite3
from pathlib import Path
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver

from langstage_lsp.protocol.pipe import Load
from langstage_lsp.storage.checkpoints import Checkpoints
from langstage_lsp.worker.checkpoints.inline import InlineAsync
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver

Saver = BaseCheckpointSaver[Any]


async def attach_saver(graph: Any, load: Load, cleanup: contextlib.AsyncExitStack) -> Saver:
    """A graph keeps its own checkpointer if that is durable, and gets ours if not."""
    saver: Saver
    if _is_durable(graph.checkpointer):
        saver = await _made_async(graph.checkpointer)
    else:
        database = Checkpoints(Path(load.state) if load.state else None)
        cleanup.callback(database.close)
        saver = CompactSqliteSaver(database)
    graph.checkpointer = saver
    return saver


def _is_durable(saver: object) -> bool:
    if isinstance(connection := getattr(saver, "conn", None), sqlite3.Connection):
        return bool(connection.execute("PRAGMA database_list").fetchone()[2])
    return isinstance(saver, BaseCheckpointSaver) and not isinstance(saver, InMemorySaver)


async def _made_async(saver: Saver) -> Saver:
    try:
        await saver.aget_tuple({"configurable": {"thread_id": "langstage-probe"}})
    except NotImplementedError:
        inline: Saver = object.__new__(type(type(saver).__name__, (InlineAsync, type(saver)), {}))
        vars(inline).update(vars(saver))
        return inline
    return saver
