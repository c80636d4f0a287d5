"""The only writer of a conversation. Every change is stored before anyone is shown it."""

import time

from attrs import evolve

from langstage_lsp.conversations.watchers import Sink, Watchers
from langstage_lsp.events import Signal
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.pipe import Began, Memory, OpenCall, Question
from langstage_lsp.storage.database import StorageError
from langstage_lsp.storage.records import Fingerprint, Record
from langstage_lsp.storage.transcripts import Transcripts

CANCELLED = "The user cancelled this call before it finished."
ABANDONED = "The user cancelled this call while the agent waited for a decision."
INTERRUPTED = "This call was cut off by an error. It may have run in part."
UNANSWERED = "The agent left this call without a result."
_WHY = {"cancelled": CANCELLED, "error": INTERRUPTED, "complete": UNANSWERED}


class Ledger:
    """To be used only while the conversation's lock is held.

    A store that fails in mid-turn sets `failure`, and the turn still ends for those who watch.
    """

    def __init__(
        self, record: Record, store: Transcripts, watchers: Watchers, changed: Signal[[]]
    ) -> None:
        self.record = record
        self.failure: StorageError | None = None
        self._store = store
        self._watchers = watchers
        self._changed = changed
        self._sink: Sink | None = None
        self._opened: dict[OpenCall, float] = {}

    def begin(self, start: f.TurnStart, agent: str | None, sink: Sink) -> None:
        """Spends the pending questions. If that cannot be stored, nothing changes."""
        record = evolve(self.record, state="running", turn=start.turn, updated_ns=time.time_ns())
        record.agent = agent or record.agent
        if start.decisions is not None:
            record.memory = Memory(record.memory.thread, unfinished=INTERRUPTED)
        record.questions, record.asked_by = [], None
        position = self._store.append(record, [start])
        self.record, self.failure, self._sink = record, None, sink
        self._publish([start], position)
        self._changed.emit()

    def began(self, began: Began) -> None:
        """From here on, a sudden death leaves the agent's memory halfway through a run."""
        self.record.memory = Memory(self.record.memory.thread, unfinished=INTERRUPTED)
        self.record.external = began.external
        try:
            self._store.save(self.record, started_from=began.checkpoint)
        except StorageError as error:
            self.failure = error

    def hold(self, steering: str) -> None:
        """Keeps steering text until the agent has it, so that no crash can lose it."""
        undelivered = [*self.record.undelivered, steering]
        self._store.save(evolve(self.record, undelivered=undelivered))
        self.record.undelivered = undelivered

    def add(self, frames: list[f.Frame]) -> None:
        if frames:
            changed = self._track(frames)
            self._publish(frames, self._append(frames, changed))

    def end(
        self,
        outcome: f.Outcome,
        last: list[f.Frame],
        *,
        memory: Memory | None = None,
        error: f.Error | None = None,
        usage: f.Usage | None = None,
        pause: tuple[list[Question], Fingerprint] | None = None,
    ) -> f.Outcome:
        """Ends the turn, whatever its outcome. `last` are the agent's final frames."""
        self._track(last)
        record, position = self.record, None
        ending = f.TurnEnd(record.turn, outcome, usage, "\n\n".join(record.undelivered) or None)
        record.memory, record.undelivered = memory or record.memory, []
        record.updated_ns = time.time_ns()
        if not pause:
            self._note_results(last)
            last = [*last, *self._close_calls(INTERRUPTED if self.failure else _WHY[outcome])]
        if not self.failure:
            record.questions, record.asked_by = pause or ([], None)
            record.state = "paused" if pause else "idle"
            asked = [question.frame for question in record.questions]
            frames = [*last, *asked, *([error] if error else []), ending]
            position = self._append(frames, changed=True)
        if self.failure:  # the store still shows the turn as running, until `recover` succeeds
            record.state, record.questions = "running", []
            ending = evolve(ending, outcome="error")
            frames = [*last, *self._close_calls(INTERRUPTED), f.Error(str(self.failure)), ending]
        self._publish(frames, position)
        self._sink = None
        self._changed.emit()
        return ending.outcome

    def recover(self) -> None:
        """Ends a turn that the store shows as running, though nothing runs it."""
        if self.record.state == "running":
            self.failure = None
            self.end("error", [], error=f.Error("The server stopped before this turn ended."))
            if self.failure:
                raise self.failure

    def abandon(self) -> None:
        """Drops the pause without running anything."""
        record = self.record
        abandoned = f.Abandoned([question.frame.id for question in record.questions])
        frames = [*self._close_calls(ABANDONED), abandoned]
        record.state, record.questions, record.asked_by = "idle", [], None
        self._publish(frames, self._store.append(record, frames))
        self._changed.emit()

    def _track(self, frames: list[f.Frame]) -> bool:
        """Brings the record up to date, and says whether it changed."""
        record = self.record
        tracked = [each for each in frames if isinstance(each, f.ToolStart | f.ToolEnd | f.Steer)]
        if not tracked:
            return False
        calls = {(call.id, call.parent): call for call in record.open_calls}
        for frame in tracked:
            if isinstance(frame, f.ToolStart):
                call = calls[frame.id, frame.parent] = OpenCall(frame.id, frame.name, frame.parent)
                self._opened[call] = time.monotonic()
            elif isinstance(frame, f.ToolEnd):
                calls.pop((frame.id, frame.parent), None)
            else:
                record.undelivered.remove(frame.content)
        record.open_calls = list(calls.values())
        return True

    def _note_results(self, last: list[f.Frame]) -> None:
        """Calls that finished as the run was cut off are in no checkpoint."""
        if self.record.memory.unfinished:
            ends = [frame for frame in last if isinstance(frame, f.ToolEnd)]
            results = {end.id: end.result for end in ends if end.status == "success"}
            self.record.memory = evolve(self.record.memory, results=results or None)

    def _close_calls(self, why: str) -> list[f.Frame]:
        record, now = self.record, time.monotonic()
        calls, record.open_calls = record.open_calls, []
        if calls or record.questions:
            record.memory = evolve(record.memory, unfinished=why)
        inner_first = sorted(calls, key=lambda call: call.parent is None)
        return [
            f.ToolEnd(
                c.id, c.name, why, "error", int((now - self._opened.get(c, now)) * 1e3), c.parent
            )
            for c in inner_first
        ]

    def _append(self, frames: list[f.Frame], changed: bool) -> int | None:
        try:
            return self._store.append(self.record, frames, changed)
        except StorageError as error:
            self.failure = error
            return None

    def _publish(self, frames: list[f.Frame], position: int | None) -> None:
        if self._sink:
            self._sink(frames)
        self._watchers.publish(self.record.id, frames, position)
