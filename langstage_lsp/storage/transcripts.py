"""Conversations and their frames."""

import json
import sqlite3
from pathlib import Path
from typing import Any, TypeVar

from langstage_lsp.protocol.codec import dumps, structure
from langstage_lsp.protocol.frames import Frame, Rewound, TurnStart
from langstage_lsp.protocol.params import Summary
from langstage_lsp.storage.database import Database, StorageError
from langstage_lsp.storage.records import Record

T = TypeVar("T")

FORMAT = 1
# Ids and titles are stored as JSON, so that any string at all compares exactly.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS conversations (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, state TEXT NOT NULL, updated_ns INTEGER NOT NULL,
    agent TEXT, record TEXT NOT NULL) WITHOUT ROWID;
-- Each row is a batch of frames. A `rewound` frame has no turn: only live watchers read it.
CREATE TABLE IF NOT EXISTS frames (
    position INTEGER PRIMARY KEY AUTOINCREMENT, thread TEXT NOT NULL, turn INTEGER,
    batch TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS frames_by_thread ON frames (thread);
-- Where each turn that began with a message started from, once the agent has said so.
CREATE TABLE IF NOT EXISTS starts (
    thread TEXT NOT NULL, turn INTEGER NOT NULL, checkpoint TEXT,
    PRIMARY KEY (thread, turn)) WITHOUT ROWID;
-- Deleted conversations whose memory an agent's own checkpointer still holds.
CREATE TABLE IF NOT EXISTS forgotten (thread TEXT PRIMARY KEY, agent TEXT);
"""


class Transcripts(Database):
    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder and folder / "conversations.sqlite", _SCHEMA, FORMAT)

    def record(self, conversation: str) -> Record | None:
        query = "SELECT title, record FROM conversations WHERE id = ?"
        for title, text in self.rows(query, [dumps(conversation)]):
            record = self._decode(text, Record)
            record.title = self._decode(title, str)
            return record
        return None

    def summaries(self) -> list[Summary]:
        rows = self.rows(
            "SELECT id, title, state, updated_ns, agent FROM conversations ORDER BY updated_ns DESC"
        )
        return [
            Summary(self._decode(id, str), self._decode(title, str), state, updated // 10**6, agent)
            for id, title, state, updated, agent in rows
        ]

    def running(self) -> list[str]:
        rows = self.rows("SELECT id FROM conversations WHERE state = 'running'")
        return [self._decode(id, str) for (id,) in rows]

    def frames(self, thread: str, after: int | None = None) -> tuple[list[Frame], int]:
        """The transcript, or all that happened `after` a position. Also the last position."""
        query = "SELECT position, turn, batch FROM frames WHERE thread = ? AND position > ?"
        rows = self.rows(f"{query} ORDER BY position", [thread, after or 0])
        batches = [batch[1:-1] for _, turn, batch in rows if turn or after is not None]
        frames = self._decode(f"[{','.join(batches)}]", list[Frame])
        return frames, rows[-1][0] if rows else after or 0

    def append(self, record: Record, frames: list[Frame], changed: bool = True) -> int:
        """Stores frames with the record that they leave behind, and returns their position."""
        with self.transaction() as connection:
            if changed:
                _save(connection, record)
            first = frames[0]
            if isinstance(first, TurnStart) and first.content is not None:
                start = [record.memory.thread, record.turn, record.memory.checkpoint]
                connection.execute("INSERT INTO starts VALUES (?, ?, ?)", start)
            return _add(connection, record, record.turn, frames)

    def save(self, record: Record, started_from: str | None = None) -> None:
        with self.transaction() as connection:
            _save(connection, record)
            if started_from is not None:
                # Turns that never reached the agent left its memory just where this one found it.
                connection.execute(
                    "UPDATE starts SET checkpoint = ?1 WHERE thread = ?2 AND turn > coalesce(("
                    "SELECT turn FROM starts WHERE thread = ?2 AND checkpoint IS NOT NULL "
                    "ORDER BY turn DESC LIMIT 1), 0)",
                    [started_from, record.memory.thread],
                )

    def start_of(self, thread: str, turn: int) -> tuple[str | None] | None:
        """The checkpoint before a turn that began with a message, if there is such a turn."""
        query = "SELECT checkpoint FROM starts WHERE thread = ? AND turn = ?"
        return next(iter(self.rows(query, [thread, turn])), None)

    def rename(self, conversation: str, title: str) -> None:
        with self.transaction() as connection:
            query = "UPDATE conversations SET title = ? WHERE id = ?"
            connection.execute(query, [dumps(title), dumps(conversation)])

    def truncate(self, record: Record) -> None:
        """Drops the turns after the record's own."""
        with self.transaction() as connection:
            _drop_turns(connection, record.memory.thread, after=record.turn)
            _save(connection, record)
            _add(connection, record, None, [Rewound(record.turn + 1)])

    def fork(self, thread: str, into: Record) -> None:
        """Stores a new conversation with a copy of the thread's turns, up to the record's own."""
        params = [into.memory.thread, thread, into.turn]
        with self.transaction() as connection:
            _save(connection, into)
            connection.execute(
                "INSERT INTO frames (thread, turn, batch) SELECT ?, turn, batch FROM frames "
                "WHERE thread = ? AND turn <= ? ORDER BY position",
                params,
            )
            connection.execute(
                "INSERT INTO starts SELECT ?, turn, checkpoint FROM starts "
                "WHERE thread = ? AND turn <= ?",
                params,
            )

    def delete(self, record: Record) -> None:
        thread = record.memory.thread
        with self.transaction() as connection:
            connection.execute("DELETE FROM conversations WHERE id = ?", [dumps(record.id)])
            _drop_turns(connection, thread, after=0)
            if record.external:
                connection.execute("INSERT INTO forgotten VALUES (?, ?)", [thread, record.agent])
        self.release_deleted()

    def forgotten(self, agent: str) -> list[str]:
        return [
            row[0] for row in self.rows("SELECT thread FROM forgotten WHERE agent = ?", [agent])
        ]

    def mark_erased(self, thread: str) -> None:
        with self.transaction() as connection:
            connection.execute("DELETE FROM forgotten WHERE thread = ?", [thread])

    def _decode(self, text: Any, kind: type[T]) -> T:
        try:
            return structure(json.loads(text), kind)
        except (ValueError, TypeError) as error:
            raise StorageError(self.path, f"a row is damaged ({error})") from None


def _save(connection: sqlite3.Connection, record: Record) -> None:
    """Leaves the title alone, since another window may rename a conversation in mid-turn."""
    listed = [dumps(record.id), dumps(record.title), record.state, record.updated_ns, record.agent]
    connection.execute(
        "INSERT INTO conversations VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (id) "
        "DO UPDATE SET state = ?3, updated_ns = ?4, agent = ?5, record = ?6",
        [*listed, dumps(record)],
    )


def _add(connection: sqlite3.Connection, record: Record, turn: int | None, frames: Any) -> int:
    query = "INSERT INTO frames (thread, turn, batch) VALUES (?, ?, ?)"
    return connection.execute(query, [record.memory.thread, turn, dumps(frames)]).lastrowid or 0


def _drop_turns(connection: sqlite3.Connection, thread: str, after: int) -> None:
    for table in ("frames", "starts"):
        query = f"DELETE FROM {table} WHERE thread = ?1 AND (turn > ?2 OR ?2 = 0)"
        connection.execute(query, [thread, after])
