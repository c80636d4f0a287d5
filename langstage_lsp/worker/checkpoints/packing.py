"""Stores each part of a thread's state once, however many checkpoints hold it.

A value packs into a node. A node is the digest of a blob that holds a node, or a list that
starts with a tag:

    [LEAF, type, bytes]   what LangGraph's serializer made of a value
    [LIST, *items]        [DICT, *keys and values]
    [RUN, digest]         a blob of 32 nodes, which take its place in the list or dict around it
    [SNAPSHOT, node]      [SEND, name, node]

A long list is a few runs of runs and a short tail, so adding to it stores only the new items.
"""

import hashlib
import logging
from collections.abc import Callable
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.serde import types as serde_types
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.types import Send

from langstage_lsp.worker.checkpoints.known import Known

LEAF, LIST, DICT, RUN, SNAPSHOT, SEND = range(6)

Node = Any

_RUN_LENGTH = 32
_INLINE_BYTES = 96
_DICT_DEPTH = 3
_NUMBERS = {int, float, bool}
_Snapshot: Any = getattr(serde_types, "_DeltaSnapshot", None)  # from a delta channel, since 1.2


class Packer:
    """For one thread. `unsaved` has the blobs that must be stored with the nodes made so far."""

    def __init__(self, serde: SerializerProtocol, read_blob: Callable[[bytes], bytes]) -> None:
        self.unsaved: dict[bytes, bytes] = {}
        self._serde = serde
        self._read_blob = read_blob
        self._stored: set[bytes] = set()
        self._known = Known()

    def encode(self, node: Node) -> bytes:
        return self._serde.dumps_typed([node])[1]  # bare bytes would not be encoded

    def decode(self, body: bytes) -> Node:
        return self._serde.loads_typed(("msgpack", body))[0]

    def pack(self, value: Any, depth: int = 0) -> Node:
        kind = type(value)
        if kind is list and not set(map(type, value[:_RUN_LENGTH])) <= _NUMBERS:
            return [LIST, *self._pack_items(value)]
        if kind is dict and depth < _DICT_DEPTH and value and set(map(type, value)) == {str}:
            pairs = ((self._leaf(k), self.pack(v, depth + 1)) for k, v in value.items())
            return [DICT, *self._in_runs([node for pair in pairs for node in pair])]
        if kind is _Snapshot:
            return [SNAPSHOT, self.pack(value.value, depth)]
        if kind is Send and getattr(value, "timeout", None) is None:
            return [SEND, value.node, self.pack(value.arg)]
        return self._leaf(value)

    def unpack(self, node: Node) -> Any:
        if isinstance(node, bytes):
            if known := self._known.messages(node):
                return known[0]
            value = self.unpack(self._load(node))
            if isinstance(value, BaseMessage):
                self._known.learn(node, [value])
            return value
        tag, *rest = node
        if tag == LEAF:
            return self._serde.loads_typed((rest[0], rest[1]))
        if tag == SNAPSHOT:
            return _Snapshot(self.unpack(rest[0]))
        if tag == SEND:
            return Send(rest[0], self.unpack(rest[1]))
        items = self._unpack_items(rest)
        return items if tag == LIST else dict(zip(items[::2], items[1::2], strict=True))

    def _pack_items(self, items: list[Any]) -> list[Node]:
        whole = len(items) - len(items) % _RUN_LENGTH
        runs = [self._pack_run(items[i : i + _RUN_LENGTH]) for i in range(0, whole, _RUN_LENGTH)]
        return [*self._in_runs(runs), *map(self._pack_item, items[whole:])]

    def _pack_run(self, items: list[Any]) -> Node:
        if (digest := self._known.digest(items)) is None:
            digest = self._blob([RUN, *map(self._pack_item, items)])
            self._known.learn(digest, items)
        return [RUN, digest]

    def _pack_item(self, item: Any) -> Node:
        return self.pack(item) if type(item) is Send else self._leaf(item)

    def _in_runs(self, nodes: list[Node]) -> list[Node]:
        if len(nodes) < _RUN_LENGTH:
            return nodes
        whole = len(nodes) - len(nodes) % _RUN_LENGTH
        runs = [nodes[i : i + _RUN_LENGTH] for i in range(0, whole, _RUN_LENGTH)]
        return [*self._in_runs([[RUN, self._blob([RUN, *run])] for run in runs]), *nodes[whole:]]

    def _unpack_items(self, nodes: list[Node]) -> list[Any]:
        items = []
        for node in nodes:
            if isinstance(node, bytes) or node[0] != RUN:
                items.append(self.unpack(node))
            elif known := self._known.messages(node[1]):
                items += known
            else:
                items += (run := self._unpack_items(self._load(node[1])[1:]))
                if len(run) == _RUN_LENGTH:
                    self._known.learn(node[1], run)
        return items

    def _leaf(self, value: Any) -> Node:
        is_message = isinstance(value, BaseMessage)
        if is_message and (digest := self._known.digest([value])):
            return digest
        try:
            kind, data = self._serde.dumps_typed(value)
        except Exception as error:  # a graph written for no checkpointer may hold anything
            logging.getLogger(__name__).warning("A %s is not kept: %s", type(value), error)
            kind, data = self._serde.dumps_typed(None)
        if len(data) <= _INLINE_BYTES:
            return [LEAF, kind, data]
        digest = self._blob([LEAF, kind, data])
        if is_message:
            self._known.learn(digest, [value])
        return digest

    def _blob(self, node: Node) -> bytes:
        body = self.encode(node)
        digest = hashlib.blake2b(body, digest_size=16).digest()
        if digest not in self._stored:
            self._stored.add(digest)
            self.unsaved[digest] = body
        return digest

    def _load(self, digest: bytes) -> Node:
        self._stored.add(digest)
        return self.decode(self._read_blob(digest))
