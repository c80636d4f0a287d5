"""A conversation that this process holds: its lock, and its queue of turns."""

import asyncio
from collections import deque
from collections.abc import Callable

from attrs import evolve

from langstage_lsp.conversations.ledger import Ledger
from langstage_lsp.conversations.rules import Rules
from langstage_lsp.conversations.supervisor import Supervisor
from langstage_lsp.conversations.turn import Message, Turn
from langstage_lsp.events import background
from langstage_lsp.protocol.frames import Outcome, TurnEnd
from langstage_lsp.protocol.refusals import Refusal


class Conversation:
    """`release` gives up the lock once no turn is left."""

    def __init__(
        self, ledger: Ledger, agent: Supervisor, rules: Rules, release: Callable[[], None]
    ) -> None:
        self.ledger = ledger
        self.turns: deque[Turn] = deque()
        self.release = release
        self._agent = agent
        self._rules = rules

    def submit(self, turn: Turn) -> None:
        if not self.turns:
            self._begin(turn)
            background(self._play_all())
        self.turns.append(turn)

    async def outcome_of(self, turn: Turn) -> Outcome:
        """Cancelling the wait cancels the turn, which still has an outcome."""
        while not turn.outcome.done():
            try:
                await asyncio.wait([turn.outcome])
            except asyncio.CancelledError:
                self._cancel(turn)
        return turn.outcome.result()

    def _cancel(self, turn: Turn) -> None:
        """A queued turn ends at once. It cannot enter the transcript in the middle of another."""
        if turn not in self.turns or turn is self.turns[0]:
            turn.cancel()
            return
        self.turns.remove(turn)
        number = self.ledger.record.turn + 1
        turn.sink([evolve(turn.start, turn=number), TurnEnd(number, "cancelled")])
        turn.outcome.set_result("cancelled")

    def cancel_all(self) -> list[asyncio.Future[Outcome]]:
        for turn in self.turns:
            turn.cancel()
        return [turn.outcome for turn in self.turns]

    def _begin(self, turn: Turn) -> None:
        self.ledger.recover()
        record = self.ledger.record
        if record.questions and isinstance(turn.request, Message):
            raise Refusal(
                "paused",
                "The agent is waiting for a decision. Answer it, or cancel it, first.",
                interrupts=[question.frame for question in record.questions],
            )
        self.ledger.begin(evolve(turn.start, turn=record.turn + 1), self._agent.label, turn.sink)

    async def _play_all(self) -> None:
        while self.turns:
            outcome = await self.turns[0].play(self.ledger, self._agent, self._rules)
            self.turns.popleft().outcome.set_result(outcome)
            self._begin_next()
        self.release()

    def _begin_next(self) -> None:
        while self.turns:
            try:
                return self._begin(self.turns[0])
            except Refusal as refusal:
                self.turns.popleft().outcome.set_exception(refusal)
        return None
