"""Plays a message through its pauses."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from langstage_lsp.cli.input.keyboard import Keyboard, Stop
from langstage_lsp.cli.input.questions import CANCEL, Answer
from langstage_lsp.cli.output import cards
from langstage_lsp.cli.output.view import View
from langstage_lsp.conversations.host import Host
from langstage_lsp.events import Signal
from langstage_lsp.protocol.frames import Frame, Interrupt, Outcome, TurnEnd
from langstage_lsp.protocol.inputs import Attachment
from langstage_lsp.protocol.refusals import Refusal

Ask = Callable[[list[Interrupt]], Awaitable[Answer | None]]

_MENDABLE = ("badDecision", "verbNotAllowed", "tooLarge", "agentChanged", "nothingPending")


class Driver:
    """`ask` answers a pause, returns None to leave it pending, or raises Stop to abandon it.

    `frames` has every frame that is drawn. Cancelling a call stops its turn first.
    """

    def __init__(
        self, host: Host, view: View, keyboard: Keyboard, conversation: str, ask: Ask | None = None
    ) -> None:
        self.conversation = conversation
        self.ask = ask
        self.frames = Signal[[list[Frame]]]()
        self.refused = Signal[[Refusal]]()
        self.give_back: Callable[[str], None] = keyboard.give_back
        self.is_command: Callable[[str], bool] = lambda _: False
        self._host = host
        self._view = view
        self._keyboard = keyboard
        self._turn: asyncio.Task[Outcome] | None = None
        self._listening: asyncio.Task[None] | None = None
        self._asking: asyncio.Future[Answer | None] | None = None
        self.frames.connect(view)

    async def play(self, content: str, attachments: list[Attachment] | None = None) -> Outcome:
        """`interrupted` means that a question was left pending."""
        turn = self._host.message(self.conversation, content, self._sink, attachments)
        outcome = await self._attend(turn)
        return await self.settle() if outcome == "interrupted" else outcome

    async def settle(self) -> Outcome:
        """Asks whatever is pending, and plays on until nothing is."""
        outcome: Outcome = "complete"
        drawn: list[Interrupt] = []
        while pending := self._host.pending(self.conversation):
            if pending != drawn:
                cards.draw(self._view, drawn := pending)
            try:
                if not (answer := await self._answer(pending)):
                    return "interrupted"
                decide = self._host.decide(self.conversation, *answer, self._sink)
                outcome, drawn = await self._attend(decide), []
            except Stop:
                await self.abandon()
                return "cancelled"
            except Refusal as refusal:
                self.refused.emit(refusal)
                if refusal.reason not in _MENDABLE:
                    raise
                hint = f" ({CANCEL} does that.)" if refusal.reason == "agentChanged" else ""
                self._view.notice(f"Not decided. {refusal}{hint}")
        return outcome

    async def abandon(self) -> None:
        """Drops the pause, and runs nothing."""
        before = len(self._host.transcript(self.conversation))
        await self._host.cancel(self.conversation)
        self._sink(self._host.transcript(self.conversation)[before:])
        self._view.notice("The question was dropped, and nothing ran.")

    def stop(self) -> None:
        """Stops the turn, or abandons the pause that is being asked about."""
        if self._turn:
            self._turn.cancel()
        elif self._asking:
            self._asking.cancel()

    async def _answer(self, pending: list[Interrupt]) -> Answer | None:
        if not self.ask:
            return None
        asking = self._asking = asyncio.ensure_future(self.ask(pending))
        try:
            await asyncio.wait([asking])
        finally:
            self._asking = None
            asking.cancel()
        if asking.cancelled():
            raise Stop
        return asking.result()

    async def _attend(self, playing: Coroutine[Any, Any, Outcome]) -> Outcome:
        turn = self._turn = asyncio.create_task(playing)
        listening = self._listening = asyncio.create_task(self._listen())
        try:
            await asyncio.wait([turn])
        finally:
            self._turn = None
            listening.cancel()
            turn.cancel()
            await asyncio.wait([turn, listening])
        if not listening.cancelled():
            listening.result()
        return "cancelled" if turn.cancelled() else turn.result()

    async def _listen(self) -> None:
        """What is typed during a turn steers it."""
        while self._keyboard.live:
            try:
                self._steer(await self._keyboard.message())
            except Stop:
                self.stop()
            except EOFError:
                self.stop()
                raise

    def _steer(self, line: str) -> None:
        if line.strip() == CANCEL:
            raise Stop
        if self.is_command(line):
            self._view.notice("Commands wait for the turn to end. Ctrl-C stops it.")
        elif line.strip():
            try:
                self._host.steer(self.conversation, line)
                self._view.said(line, steering=True)
            except Refusal as refusal:
                self._view.notice(str(refusal))
                self._keyboard.give_back(line)

    def _sink(self, frames: list[Frame]) -> None:
        self.frames.emit(frames)
        if frames and isinstance(end := frames[-1], TurnEnd):
            if self._listening:  # at once, as a line typed from now on is not meant for this turn
                self._listening.cancel()
            if end.undelivered:
                self.give_back(end.undelivered)
