"""Remembers which message objects a blob holds, to spare serializing the history at every step."""

from operator import attrgetter
from typing import Any

from attrs import frozen
from langchain_core.messages import BaseMessage

_SCALARS = {str, int, float, bool, type(None)}
_contents = attrgetter("__dict__", "__pydantic_extra__")


class _NotPlain(Exception):
    pass


@frozen
class _Entry:
    digest: bytes
    messages: list[Any]
    contents: list[Any]

    def is_true(self) -> bool:
        """Nodes and middleware edit messages in place."""
        try:
            return list(map(_contents, self.messages)) == self.contents
        except Exception:  # an edit put in something that will not be compared, such as an array
            return False


class Known:
    def __init__(self) -> None:
        self._by_digest: dict[bytes, _Entry] = {}
        self._by_objects: dict[tuple[int, ...], _Entry] = {}

    def digest(self, items: list[Any]) -> bytes | None:
        entry = self._by_objects.get(tuple(map(id, items)))
        return entry.digest if entry and entry.is_true() else None

    def messages(self, digest: bytes) -> list[Any] | None:
        entry = self._by_digest.get(digest)
        return entry.messages if entry and entry.is_true() else None

    def learn(self, digest: bytes, items: list[Any]) -> None:
        """Only of messages with ids, whose contents are plain enough to copy and compare."""
        if not all(isinstance(item, BaseMessage) and item.id for item in items):
            return
        try:
            entry = _Entry(digest, items, [self._copy_of(item) for item in items])
        except (_NotPlain, RecursionError):
            return
        if replaced := self._by_digest.get(digest):
            self._by_objects.pop(tuple(map(id, replaced.messages)), None)
        self._by_digest[digest] = self._by_objects[tuple(map(id, items))] = entry

    def _copy_of(self, message: BaseMessage) -> Any:
        single = self._by_objects.get((id(message),))
        if single and single.is_true():
            return single.contents[0]
        return tuple(map(_copy, _contents(message)))


def _copy(value: Any) -> Any:
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is dict:
        return {key: _copy(item) for key, item in value.items()}
    if kind is list:
        return [_copy(item) for item in value]
    raise _NotPlain
