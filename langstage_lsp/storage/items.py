"""The table behind the store that a LangGraph project is given."""

from pathlib import Path

from langstage_lsp.storage.database import Database

FORMAT = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS items (
    namespace TEXT NOT NULL, key TEXT NOT NULL, type TEXT NOT NULL, body BLOB NOT NULL,
    UNIQUE (namespace, key));
"""


class Items(Database):
    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder and folder / "store.sqlite", _SCHEMA, FORMAT)
