"""The user's always-allow rules for one workspace."""

import uuid
from pathlib import Path

from langstage_lsp.protocol.params import Rule
from langstage_lsp.storage.database import Database

FORMAT = 1
_WORKSPACE = ""  # in place of a conversation's id, which is never empty
_SCHEMA = """
CREATE TABLE IF NOT EXISTS rules (
    id TEXT NOT NULL, subject TEXT NOT NULL, conversation BLOB NOT NULL, description TEXT NOT NULL,
    UNIQUE (subject, conversation));
"""


class StoredRules(Database):
    """A `subject` says exactly what a rule covers. With no `conversation` it holds in all."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__(folder and folder / "rules.sqlite", _SCHEMA, FORMAT)

    def add(self, subject: str, conversation: str | None, description: str) -> None:
        row = [uuid.uuid4().hex[:8], subject, _key(conversation), description]
        self.rows("INSERT OR IGNORE INTO rules VALUES (?, ?, ?, ?)", row)

    def covers(self, subject: str, conversation: str) -> bool:
        query = "SELECT 1 FROM rules WHERE subject = ? AND conversation IN (?, ?)"
        return bool(self.rows(query, [subject, _key(conversation), _key(None)]))

    def all(self) -> list[Rule]:
        rows = self.rows("SELECT id, description, conversation FROM rules ORDER BY rowid")
        return [
            Rule(id, description, "conversation", key.decode(errors="surrogatepass"))
            if key
            else Rule(id, description, "workspace")
            for id, description, key in rows
        ]

    def remove(self, id: str) -> bool:
        with self.transaction() as connection:
            return connection.execute("DELETE FROM rules WHERE id = ?", [id]).rowcount > 0

    def remove_conversation(self, conversation: str) -> None:
        self.rows("DELETE FROM rules WHERE conversation = ?", [_key(conversation)])


def _key(conversation: str | None) -> bytes:
    return (conversation or _WORKSPACE).encode(errors="surrogatepass")
