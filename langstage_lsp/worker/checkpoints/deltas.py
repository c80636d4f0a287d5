"""Gathers what a delta channel is rebuilt from: its last full value, and the writes since."""

from collections.abc import Iterable, Sequence
from typing import Any

from attrs import Factory, define, frozen

from langstage_lsp.worker.checkpoints.packing import Node, Packer


@frozen
class Ancestor:
    id: str
    values: dict[str, Node]
    writes: Sequence[tuple[str, str, bytes]]


@define
class _History:
    """`writes` are (task, body), newest first."""

    seed: Node = None
    writes: list[tuple[str, bytes]] = Factory(list)


class Deltas:
    """For one thread. A rarely written channel has its full value thousands of checkpoints back,
    so each walk stops where the last one began.
    """

    def __init__(self, packer: Packer) -> None:
        self._packer = packer
        self._last_from = ""
        self._last: dict[str, _History] = {}

    def note_write(self, checkpoint: str) -> None:
        if checkpoint < self._last_from:
            self._last = {}

    def history(
        self, checkpoint: str, ancestors: Iterable[Ancestor], channels: Sequence[str]
    ) -> dict[str, Any]:
        found, wanted = {channel: _History() for channel in channels}, set(channels)
        for ancestor in ancestors:
            for task, channel, body in reversed(ancestor.writes):
                if channel in wanted:
                    found[channel].writes.append((task, body))
            for channel in wanted & ancestor.values.keys():
                found[channel].seed = ancestor.values[channel]
                wanted.remove(channel)
            for channel in wanted & self._last.keys() if ancestor.id == self._last_from else ():
                found[channel].seed = self._last[channel].seed
                found[channel].writes += self._last[channel].writes
                wanted.remove(channel)
            if not wanted:
                break
        self._last_from, self._last = checkpoint, found
        return {channel: self._unpacked(channel, found[channel]) for channel in channels}

    def _unpacked(self, channel: str, history: _History) -> dict[str, Any]:
        unpack, decode = self._packer.unpack, self._packer.decode
        writes = [(task, channel, unpack(decode(body))) for task, body in reversed(history.writes)]
        return {"writes": writes} | ({} if history.seed is None else {"seed": unpack(history.seed)})
