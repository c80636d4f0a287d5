"""LangGraph Server gives every graph a store, so a `langgraph.json` project counts on one."""

import threading
from collections.abc import Iterable

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.store.base import Item, Op, PutOp, Result
from langgraph.store.memory import InMemoryStore

from langstage_lsp.protocol.codec import dumps
from langstage_lsp.storage.items import Items


class DurableStore(InMemoryStore):
    """Answers from memory, and writes through to disk."""

    def __init__(self, database: Items) -> None:
        super().__init__()
        self._database = database
        self._serde = JsonPlusSerializer(allowed_msgpack_modules=True)
        self._lock = threading.Lock()
        self._current = False

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        with self._lock:
            if self._database.changed_elsewhere() or not self._current:
                self._read()
            self._current = False  # until the disk agrees
            results = super().batch(ops)
            if puts := [op for op in ops if isinstance(op, PutOp)]:
                self._write(puts)
            self._current = True
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)

    def _read(self) -> None:
        self._data.clear()
        for row in self._database.rows("SELECT type, body FROM items"):
            item = Item(**self._serde.loads_typed(row))
            self._data[item.namespace][item.key] = item

    def _write(self, puts: list[PutOp]) -> None:
        with self._database.transaction() as connection:
            for put in puts:
                place = [dumps(put.namespace), dumps(put.key)]
                connection.execute("DELETE FROM items WHERE namespace = ? AND key = ?", place)
                if item := self._data[put.namespace].get(put.key):
                    row = [*place, *self._serde.dumps_typed(item.dict())]
                    connection.execute("INSERT INTO items VALUES (?, ?, ?, ?)", row)
