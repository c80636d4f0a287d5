"""The tables that hold agents' memory. `worker.checkpoints` knows what the rows mean."""

from pathlib import Path

from langstage_lsp.storage.database import Database

FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS checkpoints (
    thread TEXT NOT NULL, ns TEXT NOT NULL, id TEXT NOT NULL, parent TEXT, body BLOB NOT NULL,
    UNIQUE (thread, ns, id));
CREATE TABLE IF NOT EXISTS writes (
    thread TEXT NOT NULL, ns TEXT NOT NULL, checkpoint TEXT NOT NULL, task TEXT NOT NULL,
    position INTEGER NOT NULL, path TEXT NOT NULL, channel TEXT NOT NULL, body BLOB NOT NULL,
    PRIMARY KEY (thread, ns, checkpoint, task, position)) WITHOUT ROWID;
-- `since` sorts with checkpoint ids: no earlier checkpoint refers to the blob.
CREATE TABLE IF NOT EXISTS blobs (
    thread TEXT NOT NULL, digest BLOB NOT NULL, since TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (thread, digest));
"""
# Each table's other columns, and the rows that belong to the thread up to a checkpoint.
_TABLES = {
    "checkpoints": ("ns, id, parent, body", "id <= ?"),
    "writes": ("ns, checkpoint, task, position, path, channel, body", "checkpoint < ?"),
    "blobs": ("digest, since, body", "since <= ?"),
}


class Checkpoints(Database):
    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder and folder / "checkpoints.sqlite", _SCHEMA, FORMAT)

    def erase(self, thread: str, after: str = "") -> None:
        """Drops all of a thread, or what came after one of its checkpoints."""
        with self.transaction() as connection:
            for table, (_, up_to) in _TABLES.items():
                query = f"DELETE FROM {table} WHERE thread = ? AND NOT {up_to}"
                connection.execute(query, [thread, after])

    def fork(self, thread: str, checkpoint: str, into: str) -> None:
        """Copies a thread up to `checkpoint`. The copy shares nothing with the original."""
        with self.transaction() as connection:
            for table, (columns, up_to) in _TABLES.items():
                rows = f"SELECT ?, {columns} FROM {table} WHERE thread = ? AND {up_to}"
                connection.execute(f"INSERT INTO {table} {rows}", [into, thread, checkpoint])
