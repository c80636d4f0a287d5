"""LangGraph's checkpointer interface, on our tables."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.serde.types import RESUME

from langstage_lsp.protocol.pipe import EMPTY
from langstage_lsp.storage.checkpoints import Checkpoints
from langstage_lsp.storage.database import StorageError
from langstage_lsp.worker.checkpoints.deltas import Ancestor, Deltas
from langstage_lsp.worker.checkpoints.inline import InlineAsync
from langstage_lsp.worker.checkpoints.packing import Packer

_WARM_THREADS = 16
_COLUMNS = "thread, ns, id, parent, body"


class CompactSqliteSaver(InlineAsync, BaseCheckpointSaver[int]):
    """Keeps every checkpoint, so any turn can be returned to."""

    def __init__(self, database: Checkpoints) -> None:
        # Only this user can write the file, so whatever the agent's state holds may come back.
        serde = JsonPlusSerializer(pickle_fallback=True, allowed_msgpack_modules=True)
        super().__init__(serde=serde)
        self._database = database
        self._threads: dict[str, tuple[Packer, Deltas]] = {}
        self._lock = threading.RLock()

    def latest_id(self, thread: str) -> str | None:
        query = "SELECT max(id) FROM checkpoints WHERE thread = ? AND ns = ''"
        latest: str | None = self._database.rows(query, [thread])[0][0]
        return latest

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        with self._lock:
            if self._database.changed_elsewhere():  # blobs that we know of may have been erased
                self._threads.clear()
            row = self._row(*_place(config), get_checkpoint_id(config))
            return row and self._tuple(*row)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        place = (config or {}).get("configurable", {})
        tests = {
            "thread =": place.get("thread_id"),
            "ns =": place.get("checkpoint_ns"),
            "id =": place.get("checkpoint_id"),
            "id <": before and get_checkpoint_id(before),
        }
        given = {test: str(value) for test, value in tests.items() if value is not None}
        where = " AND ".join([*(f"{test} ?" for test in given), "1"])
        query = f"SELECT {_COLUMNS} FROM checkpoints WHERE {where} ORDER BY id DESC"
        found = (self._tuple(*row) for row in self._database.rows(query, [*given.values()]))
        wanted = (filter or {}).items()
        return islice((s for s in found if all(s.metadata.get(k) == v for k, v in wanted)), limit)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        thread, ns = _place(config)
        values = {
            channel: self._written_out(config, channel, value)
            for channel, value in checkpoint["channel_values"].items()
        }
        with self._writing(thread, since=checkpoint["id"]) as (packer, connection):
            nodes = {channel: packer.pack(value) for channel, value in values.items()}
            outline = {**checkpoint, "channel_values": nodes}
            body = packer.encode([outline, get_checkpoint_metadata(config, metadata)])
            row = [thread, ns, checkpoint["id"], get_checkpoint_id(config), body]
            connection.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)", row)
        return _config(thread, ns, checkpoint["id"])

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        place = [*_place(config), config["configurable"]["checkpoint_id"], task_id]
        if task_path and [channel for channel, _ in writes] == [RESUME]:
            # LangGraph up to 1.2.12 would run an approved node again if it wrote nothing else.
            writes = [*writes, ("__no_writes__", None)]
        with self._writing(place[0], since=f"{place[2]}+") as (packer, connection):
            self._warm(place[0])[1].note_write(place[2])
            for index, (channel, value) in enumerate(writes):
                position = WRITES_IDX_MAP.get(channel, index)
                connection.execute(
                    f"INSERT OR {'REPLACE' if position < 0 else 'IGNORE'} INTO writes "
                    "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    [*place, position, task_path, channel, packer.encode(packer.pack(value))],
                )

    def delete_thread(self, thread_id: str) -> None:
        self.return_to(str(thread_id), EMPTY)

    def return_to(self, thread: str, checkpoint: str) -> None:
        """Drops all that came later, subgraphs' own memory included."""
        with self._lock:
            self._threads.pop(thread, None)
            self._database.erase(thread, after=checkpoint)

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> dict[str, Any]:
        """Unpacks only these channels, where the default loads each ancestor whole."""
        thread, ns = _place(config)

        def ancestors(row: Any) -> Iterator[Ancestor]:
            while row[3] and (row := self._row(thread, ns, row[3])):
                values = packer.decode(row[4])[0]["channel_values"]
                yield Ancestor(row[2], values, self._writes(thread, ns, row[2]))

        with self._lock:
            packer, deltas = self._warm(thread)
            if (row := self._row(thread, ns, get_checkpoint_id(config))) is None:
                return {channel: {"writes": []} for channel in channels}
            return (Deltas(packer) if ns else deltas).history(row[2], ancestors(row), channels)

    def _written_out(self, parent: RunnableConfig, channel: str, value: Any) -> Any:
        """A transcript channel hands over only its new entries. It loads from a plain list too."""
        if type(value).__name__ not in ("_TranscriptWrite", "_TranscriptRef"):
            return value
        kept = getattr(value, "base", value.head)
        before = self.get(parent) if kept else None
        earlier = before["channel_values"][channel][:kept] if before else []
        return [*earlier, *(entry.value for entry in getattr(value, "entries", ()))]

    @contextlib.contextmanager
    def _writing(self, thread: str, since: str) -> Iterator[tuple[Packer, sqlite3.Connection]]:
        with self._lock:
            packer, _ = self._warm(thread)
            try:
                with self._database.transaction() as connection:
                    yield packer, connection
                    blobs = [
                        (thread, digest, since, body) for digest, body in packer.unsaved.items()
                    ]
                    connection.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", blobs)
                packer.unsaved.clear()
            except BaseException:
                del self._threads[thread]  # it believes in blobs that were rolled back
                raise

    def _warm(self, thread: str) -> tuple[Packer, Deltas]:
        def read_blob(digest: bytes) -> bytes:
            query = "SELECT body FROM blobs WHERE thread = ? AND digest = ?"
            for (body,) in self._database.rows(query, [thread, digest]):
                return bytes(body)
            raise StorageError(self._database.path, "a part of this conversation is missing")

        if (warm := self._threads.pop(thread, None)) is None:
            warm = (packer := Packer(self.serde, read_blob)), Deltas(packer)
        self._threads[thread] = warm
        if len(self._threads) > _WARM_THREADS:
            del self._threads[next(iter(self._threads))]
        return warm

    def _row(self, thread: str, ns: str, id: str | None) -> Any:
        which, params = ("AND id = ?", [id]) if id else ("ORDER BY id DESC LIMIT 1", [])
        query = f"SELECT {_COLUMNS} FROM checkpoints WHERE thread = ? AND ns = ? {which}"
        return next(iter(self._database.rows(query, [thread, ns, *params])), None)

    def _writes(self, thread: str, ns: str, id: str) -> Sequence[tuple[str, str, bytes]]:
        return self._database.rows(
            "SELECT task, channel, body FROM writes WHERE thread = ? AND ns = ? AND checkpoint = ? "
            "ORDER BY path, task, position",
            [thread, ns, id],
        )

    def _tuple(
        self, thread: str, ns: str, id: str, parent: str | None, body: bytes
    ) -> CheckpointTuple:
        with self._lock:
            packer, _ = self._warm(thread)
            checkpoint, metadata = packer.decode(body)
            nodes = checkpoint["channel_values"].items()
            checkpoint["channel_values"] = {channel: packer.unpack(node) for channel, node in nodes}
            writes = [
                (task, channel, packer.unpack(packer.decode(written)))
                for task, channel, written in self._writes(thread, ns, id)
            ]
        parent_config = _config(thread, ns, parent) if parent else None
        return CheckpointTuple(_config(thread, ns, id), checkpoint, metadata, parent_config, writes)


def _place(config: RunnableConfig) -> tuple[str, str]:
    return str(config["configurable"]["thread_id"]), config["configurable"].get("checkpoint_ns", "")


def _config(thread: str, ns: str, id: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": ns, "checkpoint_id": id}}
