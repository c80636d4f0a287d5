"""A workspace's stored conversations, which other processes use at the same time."""

import contextlib
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from langstage_lsp.conversations.conversation import Conversation
from langstage_lsp.conversations.ledger import Ledger
from langstage_lsp.conversations.locks import Locks
from langstage_lsp.conversations.rules import Rules
from langstage_lsp.conversations.supervisor import Supervisor
from langstage_lsp.conversations.watchers import Watchers
from langstage_lsp.events import Signal
from langstage_lsp.protocol.pipe import Memory
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.checkpoints import Checkpoints
from langstage_lsp.storage.records import Record
from langstage_lsp.storage.transcripts import Transcripts

_PATIENCE_SECONDS = 2


class Library:
    """With no `folder`, nothing outlives the process."""

    def __init__(self, folder: Path | None, agent: Supervisor, changed: Signal[[]]) -> None:
        self.folder = folder
        self.transcripts = Transcripts(folder)
        self.checkpoints = Checkpoints(folder)
        self.rules = Rules(folder, agent)
        self.watchers = Watchers(self.transcripts)
        self.held: dict[str, Conversation] = {}
        self.running_elsewhere: list[str] = []
        self._locks = Locks(folder)
        self._agent = agent
        self._changed = changed

    def find(self, conversation: str) -> Record:
        record = self.transcripts.record(conversation)
        if record is None:
            raise unknown(conversation)
        if record.state == "running" and self._recover(conversation):
            return self.find(conversation)
        return record

    @contextlib.contextmanager
    def hold(self, conversation: str, title: str | None = None) -> Iterator[Conversation]:
        """Keeps the lock for the block, and after it for as long as there are turns.

        A conversation that does not exist is made only if it has a `title`.
        """
        if held := self.held.get(conversation):
            yield held
            return
        self._lock(conversation)

        def release() -> None:
            self.held.pop(conversation, None)
            self._locks.release(conversation)

        try:
            ledger = self._ledger(conversation, title)
        except BaseException:
            self._locks.release(conversation)
            raise
        held = self.held[conversation] = Conversation(ledger, self._agent, self.rules, release)
        try:
            yield held
        finally:
            if not held.turns:
                release()

    def notice_others(self) -> None:
        """Passes on what other processes have stored, and ends the turns of those that died."""
        if self.transcripts.changed_elsewhere():
            self.watchers.catch_up_all()
            self._changed.emit()
            self.recover_all()
        else:
            self.running_elsewhere = [c for c in self.running_elsewhere if not self._recover(c)]

    def recover_all(self) -> None:
        running = set(self.transcripts.running()) - self.held.keys()
        self.running_elsewhere = [c for c in running if not self._recover(c)]

    def close(self) -> None:
        self.transcripts.close()
        self.checkpoints.close()
        self.rules.close()
        self._locks.close()

    def _lock(self, conversation: str) -> None:
        """With no turn running, whoever has the lock is only looking, and soon lets go."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return self._locks.take(conversation)
            except Refusal as refusal:
                running = conversation in self.transcripts.running()
                if running or refusal.reason != "busy" or time.monotonic() > deadline:
                    raise
                time.sleep(0.002)

    def _recover(self, conversation: str) -> bool:
        """A turn whose lock is free was cut off, and taking the lock ends it."""
        if conversation in self.held:
            return False
        try:
            with self.hold(conversation):
                return True
        except Refusal as refusal:
            return refusal.reason == "unknownConversation"

    def _ledger(self, conversation: str, title: str | None) -> Ledger:
        record = self.transcripts.record(conversation)
        if record is None and title is None:
            raise unknown(conversation)
        record = record or Record(conversation, title or "", Memory(str(uuid.uuid4())))
        self.watchers.catch_up(conversation)
        ledger = Ledger(record, self.transcripts, self.watchers, self._changed)
        ledger.recover()
        return ledger


def unknown(conversation: str) -> Refusal:
    return Refusal("unknownConversation", f"There is no conversation called {conversation!r}.")
