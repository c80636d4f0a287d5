"""A terminal run as the server shows it: a conversation that another process plays."""

import asyncio
import uuid
from abc import ABC, abstractmethod

from langstage_lsp.conversations import decisions
from langstage_lsp.conversations.watchers import Sink
from langstage_lsp.display import one_line
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.effects import Effect
from langstage_lsp.protocol.inputs import Decision
from langstage_lsp.protocol.params import Summary
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.runs import messages as m
from langstage_lsp.runs.connection import MAX_LINE_BYTES, Connection
from langstage_lsp.runs.story import Story


class Run(ABC):
    """It outlives its connection, so that its report can still be read."""

    def __init__(self, about: m.About) -> None:
        self.id = f"run-{uuid.uuid4().hex}"
        self.about = about
        self.story = Story()
        self.connection: Connection | None = None
        self.was_cut_off = False
        self.proposals: m.Proposals = {}
        self._generation = 0
        self._watches: set[asyncio.Future[None]] = set()

    @property
    def summary(self) -> Summary:
        title = one_line(self.about.name) or "Terminal run"
        return Summary(self.id, title, self.story.state, self.story.updated_ns // 10**6, kind="run")

    # From the socket

    def attach(self, connection: Connection, generation: int) -> None:
        self.connection, self._generation = connection, generation

    @abstractmethod
    def receive(self, message: m.FromRun) -> None: ...

    def detach(self, outcome: f.Outcome, why: str) -> None:
        self.connection, self.was_cut_off = None, self.story.state != "idle"
        self.story.cut_off(outcome, why)

    # From the client

    def questions(self) -> list[Question]:
        pending = [] if self.story.running else self.story.pending.values()
        return [Question("", "form", frame, effects=self._effects(frame)) for frame in pending]

    def _effects(self, frame: f.Interrupt) -> list[Effect | None] | None:
        proposals = self.proposals.get(frame.id, [])
        if len(proposals) != len(frame.action_requests):
            return None
        return [
            Effect("edit", p.path, before=p.before, after=p.after) if p else None for p in proposals
        ]

    async def decide(self, ids: list[str], given: list[Decision], sink: Sink) -> f.Outcome:
        """Cancelling the caller's task cancels the turn, as in any conversation."""
        decided = decisions.pair(self.questions(), ids, given)
        ended: asyncio.Future[f.Outcome] = asyncio.get_running_loop().create_future()
        began = False

        def follow(frames: list[f.Frame]) -> None:
            nonlocal began
            shown = []
            for frame in frames:
                if isinstance(frame, f.TurnStart) and frame.interrupt_ids == ids:
                    began = began or frame.decisions == given
                if began and not ended.done():
                    shown.append(frame)
                    if isinstance(frame, f.TurnEnd):
                        ended.set_result(frame.outcome)
            if shown:
                sink(shown)

        stop_following = self.story.grew.connect(follow)
        try:
            await self._answer(f.TurnStart(self.story.turn + 1, None, None, given, ids), decided)
            if not began:
                raise Refusal("nothingPending", "That question is no longer waiting for an answer.")
            return await asyncio.shield(ended)
        except asyncio.CancelledError:
            self.cancel()
            return "cancelled"
        finally:
            stop_following()

    @abstractmethod
    async def _answer(self, start: f.TurnStart, decided: decisions.Decided) -> None:
        """Returns once the turn has started, or never will."""

    @abstractmethod
    def cancel(self) -> None: ...

    def steer(self, content: str) -> None:
        """A run keeps steering for its next pass, so it can also be sent during a pause."""
        if self.story.state == "idle":
            raise Refusal("notRunning", "This terminal run is not running.")
        self._send(m.Steer(content))

    def transcript(self) -> list[f.Frame]:
        return f.joined(self.story.frames)

    async def watch(self, sink: Sink) -> None:
        sink(self.transcript())
        stop_following = self.story.grew.connect(sink)
        self._watches.add(ended := asyncio.get_running_loop().create_future())
        if len(self._watches) == 1:
            self._send(m.Available())
        try:
            await ended
        finally:
            stop_following()
            self._watches.remove(ended)
            if not self._watches:
                self._send(m.Unavailable())

    def end_watches(self) -> None:
        for ended in self._watches:
            if not ended.done():
                ended.set_result(None)

    def _send(self, message: object) -> None:
        if self.connection and not self.connection.send(message):
            raise Refusal("tooLarge", f"A run takes at most {MAX_LINE_BYTES // 2**20} MB at once.")
