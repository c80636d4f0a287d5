"""Those who follow a conversation as it goes on, in this process or in another."""

import asyncio
from collections.abc import Callable

from attrs import define

from langstage_lsp.protocol.frames import Frame, joined
from langstage_lsp.storage.records import Record
from langstage_lsp.storage.transcripts import Transcripts

Sink = Callable[[list[Frame]], None]


@define(eq=False)
class _Watcher:
    thread: str
    sink: Sink
    position: int
    ended: asyncio.Future[None]


class Watchers:
    def __init__(self, store: Transcripts) -> None:
        self._store = store
        self._watching: dict[str, list[_Watcher]] = {}

    async def follow(self, record: Record, sink: Sink) -> None:
        """Replays the transcript, then follows it until cancelled, or until it is deleted."""
        frames, position = self._store.frames(record.memory.thread)
        sink(joined(frames))
        ended = asyncio.get_running_loop().create_future()
        watcher = _Watcher(record.memory.thread, sink, position, ended)
        self._watching.setdefault(record.id, []).append(watcher)
        try:
            await ended
        finally:
            self._watching[record.id].remove(watcher)
            if not self._watching[record.id]:
                del self._watching[record.id]

    def publish(self, conversation: str, frames: list[Frame], position: int | None) -> None:
        """Only for the process that holds the conversation's lock, and has caught up since."""
        for watcher in self._watching.get(conversation, ()):
            watcher.position = position or watcher.position
            watcher.sink(frames)

    def catch_up(self, conversation: str) -> None:
        """Sends what the store has and a watcher has not seen."""
        for watcher in self._watching.get(conversation, ()):
            record = self._store.record(conversation)
            if record and record.memory.thread == watcher.thread:
                frames, watcher.position = self._store.frames(watcher.thread, watcher.position)
                if frames:
                    watcher.sink(joined(frames))
            elif not watcher.ended.done():
                watcher.ended.set_result(None)

    def catch_up_all(self) -> None:
        for conversation in self._watching:
            self.catch_up(conversation)
