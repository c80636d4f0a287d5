"""A private, versioned SQLite file that several processes can share."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.folders import make_private

_BUSY_SECONDS = 10


class StorageError(Refusal):
    def __init__(self, path: Path | None, problem: object) -> None:
        super().__init__("storage", f"Cannot use {path}: {problem}.")


class Database:
    """Opens on first use, and again after a failure. With no `path` it lives in memory."""

    def __init__(self, path: Path | None, schema: str, version: int) -> None:
        self.path = path
        self._schema = schema
        self._version = version
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()
        self._data_version: int | None = None

    def rows(self, query: str, params: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            try:
                return self._connected().execute(query, params).fetchall()
            except (sqlite3.Error, OSError) as error:
                raise StorageError(self.path, error) from None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                with self._connected() as connection:
                    connection.execute("BEGIN IMMEDIATE")
                    yield connection
            except (sqlite3.Error, OSError) as error:
                raise StorageError(self.path, error) from None

    def changed_elsewhere(self) -> bool:
        """Whether another connection has written since the last call."""
        before, self._data_version = self._data_version, self.rows("PRAGMA data_version")[0][0]
        return before not in (None, self._data_version)

    def release_deleted(self) -> None:
        """Gives deleted rows' space back, and clears their last copies out of the log."""
        with self._lock, contextlib.suppress(sqlite3.Error):  # the rows are gone in any case
            self._connected().executescript(
                "PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);"
            )

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _connected(self) -> sqlite3.Connection:
        deadline = None
        while self._connection is None:
            deadline = deadline or time.monotonic() + _BUSY_SECONDS
            try:
                self._connection = self._open()
            except sqlite3.OperationalError as error:
                # SQLite does not wait when two processes turn on WAL at the same moment.
                if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        return self._connection

    def _open(self) -> sqlite3.Connection:
        if self.path and not self.path.exists():
            make_private(self.path.parent)
            self.path.touch(mode=0o600)
        connection = sqlite3.connect(
            self.path or ":memory:",
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            self._prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        version, tables = connection.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if version > self._version:
            raise StorageError(
                self.path,
                f"it has format {version}, from a newer langstage-lsp, and this one reads "
                f"format {self._version}. Upgrade langstage-lsp",
            )
        if tables and not version:
            raise StorageError(self.path, "it belongs to another program")
        connection.executescript(
            "PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON;"
            "PRAGMA wal_autocheckpoint=500; PRAGMA journal_size_limit=2097152;"
        )
        if not version:
            connection.executescript(
                "PRAGMA auto_vacuum=INCREMENTAL; PRAGMA journal_mode=WAL; BEGIN IMMEDIATE;"
                f"{self._schema} PRAGMA user_version={self._version}; COMMIT;"
            )
