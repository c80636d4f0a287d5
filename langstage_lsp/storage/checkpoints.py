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


class Checkpoints(Database):
    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder and folder / "checkpoints.sqlite", _SCHEMA, FORMAT)

    def erase(self, thread: str) -> None:
        with self.transaction() as connection:
            for table in ("checkpoints", "writes", "blobs"):
                connection.execute(f"DELETE FROM {table} WHERE thread = ?", [thread])

    def fork(self, thread: str, checkpoint: str, into: str) -> None:
        """Copies a thread up to `checkpoint`. The copy shares nothing with the original."""
        copies = {
            "checkpoints": ("ns, id, parent, body", "id <="),
            "writes": ("ns, checkpoint, task, position, path, channel, body", "checkpoint <"),
            "blobs": ("digest, since, body", "since <="),
        }
        with self.transaction() as connection:
            for table, (columns, before) in copies.items():
                connection.execute(
                    f"INSERT INTO {table} SELECT ?, {columns} FROM {table} "
                    f"WHERE thread = ? AND {before} ?",
                    [into, thread, checkpoint],
                )
