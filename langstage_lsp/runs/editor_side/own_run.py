"""One of our own runs. It makes the frames and checks the decisions; the server relays both."""

import asyncio

from langstage_lsp.conversations.decisions import Decided
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.runs import messages as m
from langstage_lsp.runs.connection import Connection
from langstage_lsp.runs.editor_side.run import Run


class OwnRun(Run):
    _verdict: asyncio.Future[m.Refused | None] | None = None

    def attach(self, connection: Connection, generation: int) -> None:
        super().attach(connection, generation)
        if self.story.frames:  # the run tells each connection its whole story
            self.story.start_over()

    def receive(self, message: m.FromRun) -> None:
        if not isinstance(message, m.Frames):
            return
        self.proposals = message.proposals or self.proposals
        if message.frames:
            self.story.add(*message.frames)
        if message.refused or any(isinstance(x, f.TurnStart | f.Abandoned) for x in message.frames):
            self._settle(message.refused)

    def detach(self, outcome: f.Outcome, why: str) -> None:
        super().detach(outcome, why)
        self._settle(None)

    def cancel(self) -> None:
        if self.story.state != "idle":
            self._send(m.Frames([f.TurnEnd(self.story.turn, "cancelled")]))

    async def _answer(self, start: f.TurnStart, decided: Decided) -> None:
        if self._verdict and not self._verdict.done():
            raise Refusal("nothingPending", "That question is already being answered.")
        self._send(m.Frames([start]))
        self._verdict = asyncio.get_running_loop().create_future()
        if refused := await self._verdict:
            raise Refusal(refused.reason, refused.message)

    def _settle(self, refused: m.Refused | None) -> None:
        if self._verdict and not self._verdict.done():
            self._verdict.set_result(refused)
