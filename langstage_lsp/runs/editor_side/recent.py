"""The latest terminal runs, behind the same methods as `Host` has for stored conversations."""

import asyncio

from langstage_lsp.conversations.watchers import Sink
from langstage_lsp.events import Signal
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.inputs import Decision
from langstage_lsp.protocol.params import Summary
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.runs.editor_side.foreign_run import ForeignRun
from langstage_lsp.runs.editor_side.own_run import OwnRun
from langstage_lsp.runs.editor_side.run import Run
from langstage_lsp.runs.messages import About

KEPT_RUNS = 20


class Runs:
    def __init__(self) -> None:
        self.changed = Signal[[]]()
        self.reported = Signal[[About, str]]()
        self._runs: dict[str, Run] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._runs

    def for_hello(self, about: About, kind: type[OwnRun | ForeignRun]) -> Run:
        """A run that comes back stays one conversation. Other programs may use an id again."""
        for run in reversed(self._runs.values()):
            if type(run) is kind and run.about == about and (run.was_cut_off or kind is OwnRun):
                return run
        self.keep(run := kind(about))
        run.story.grew.connect(lambda frames: self._grew(about, frames))
        return run

    def keep(self, run: Run) -> None:
        self._runs[run.id] = run
        if len(self._runs) > KEPT_RUNS:
            self._runs.pop(next(iter(self._runs))).end_watches()

    def conversations(self) -> list[Summary]:
        return [run.summary for run in reversed(self._runs.values())]

    def questions(self, id: str) -> list[Question]:
        return self._runs[id].questions()

    def transcript(self, id: str) -> list[f.Frame]:
        return self._runs[id].transcript()

    async def watch(self, id: str, sink: Sink) -> None:
        await self._runs[id].watch(sink)

    async def decide(
        self, id: str, interrupt_ids: list[str], given: list[Decision], sink: Sink
    ) -> f.Outcome:
        return await self._runs[id].decide(interrupt_ids, given, sink)

    def steer(self, id: str, content: str) -> None:
        self._runs[id].steer(content)

    async def cancel(self, id: str) -> None:
        self._runs[id].cancel()

    async def delete(self, id: str) -> None:
        if self._runs[id].story.state != "idle":
            raise Refusal("busy", "This terminal run has not ended. Stop it, or disconnect, first.")
        self._runs.pop(id).end_watches()
        self.changed.emit()

    def _grew(self, about: About, frames: list[f.Frame]) -> None:
        for frame in frames:
            if isinstance(frame, f.Report):
                self.reported.emit(about, frame.content)
        if any(isinstance(frame, f.TurnStart | f.TurnEnd | f.Abandoned) for frame in frames):
            asyncio.get_running_loop().call_soon(self.changed.emit)  # once watchers have them
