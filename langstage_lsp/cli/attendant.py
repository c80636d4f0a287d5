"""Gets a pause answered by whoever can: `--yes`, the editor, or the terminal."""

import asyncio
import contextlib
import os
import uuid
from argparse import Namespace
from collections.abc import AsyncIterator
from pathlib import Path

from langstage_lsp.cli.driver import Ask, Driver
from langstage_lsp.cli.input.keyboard import Stop, at_terminal
from langstage_lsp.cli.input.questions import Answer, Asker
from langstage_lsp.cli.session import Session
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.inputs import Decision
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.runs import address
from langstage_lsp.runs.messages import About
from langstage_lsp.runs.terminal_side import link
from langstage_lsp.runs.terminal_side.narrator import Narrator

_PATIENCE_SECONDS = 10  # with no terminal, for an editor that is late or is restarting


@contextlib.asynccontextmanager
async def attended(
    session: Session, driver: Driver, arguments: Namespace, command: str, folder: Path | None = None
) -> AsyncIterator["Attendant"]:
    """The driver's own `ask`, if it has one, stays the way to ask in the terminal.

    A script never waits for an editor unless it names a socket itself.
    """
    path = arguments.approval_socket
    if path or command != "message":
        driver.ask = driver.ask or (
            Asker(session.keyboard, session.view) if at_terminal() else None
        )
        path = path or (at_terminal() and os.environ.get(address.VARIABLE))
    about = About(
        uuid.uuid4().hex, f"langstage: {command}", command, str(folder) if folder else None
    )
    editor_is_expected = path or command != "repl"
    say = session.view.notice if editor_is_expected else lambda text: None
    editor = link.Link(about, say, driver.ask is not None)
    attendant = Attendant(session, driver, editor, bool(arguments.yes))
    if path:
        await editor.bind(address.resolved(path, Path.cwd()))
    if editor.bound:
        driver.frames.connect(attendant.narrator.tell)
    try:
        yield attendant
    finally:
        await editor.close()


class Attendant:
    """`steering` is what the editor sent and the agent has not yet been given."""

    def __init__(self, session: Session, driver: Driver, editor: link.Link, yes: bool) -> None:
        self.narrator = Narrator(editor.story)
        self.steering: list[str] = []
        self.cancelled = False
        self._session, self._driver, self._editor, self._yes = session, driver, editor, yes
        self._terminal: Ask | None = driver.ask
        self._give_back = driver.give_back
        self._approved: set[str] = set()
        self._from_editor: link.Answer | None = None
        self._steered = False
        driver.ask, driver.give_back = self._ask, self._keep
        driver.frames.connect(self._on_frames)
        driver.refused.connect(self._on_refusal)
        editor.steered.connect(self._steer)
        editor.cancelled.connect(self._cancel)

    async def _ask(self, pending: list[f.Interrupt]) -> Answer | None:
        self._from_editor = None
        if approvable := [one for one in pending if self._says_yes(one)]:
            self._approved.update(ids := [one.id for one in approvable])
            self._session.view.notice("Approved by --yes.")
            self.narrator.approved(approvable, "--yes")
            return ids, [Decision("approve")]
        self._editor.propose(self._session.host.questions(self._driver.conversation))
        self.narrator.pause(pending)
        there = asyncio.create_task(self._editor.answer())
        here = asyncio.create_task(self._ask_here(pending))
        try:
            await asyncio.wait([there, here], return_when=asyncio.FIRST_COMPLETED)
        finally:
            there.cancel()
            here.cancel()
            await asyncio.wait([there, here])
        if not there.cancelled():
            answer = self._from_editor = there.result()
            self._session.view.notice("Answered in the editor.")
            return answer.interrupt_ids, answer.decisions
        if here.exception() and not isinstance(here.exception(), Stop):
            self.narrator.withdraw()
        return here.result()

    def _says_yes(self, interrupt: f.Interrupt) -> bool:
        """Only to actions, and once: a refusal would only be repeated."""
        actions = interrupt.action_requests
        allowed = bool(actions) and all("approve" in one.allowed_decisions for one in actions)
        return self._yes and allowed and interrupt.id not in self._approved

    async def _ask_here(self, pending: list[f.Interrupt]) -> Answer | None:
        live = self._session.keyboard.live
        if self._editor.linked:
            self._session.view.notice(f"Answer {'here or ' if live else ''}in the editor.")
        if not (self._terminal and live):
            await (
                self._editor.absent() if at_terminal() else self._editor.absent(_PATIENCE_SECONDS)
            )
            return await self._terminal(pending) if self._terminal else None
        saying = asyncio.create_task(self._editor.absent())
        try:
            return await self._terminal(pending)
        finally:
            saying.cancel()

    def _on_refusal(self, refusal: Refusal) -> None:
        if self._from_editor:
            self._editor.refuse(self._from_editor, refusal)

    def _cancel(self) -> None:
        self.cancelled = True
        asyncio.get_running_loop().call_soon(self._driver.stop)

    def _steer(self, text: str) -> None:
        self._steered = True
        self._session.view.said(text, steering=True)
        self.steering.append(text)
        self._deliver()

    def _deliver(self) -> None:
        with contextlib.suppress(Refusal):  # no turn is running: the next one gets it
            while self.steering:
                self._session.host.steer(self._driver.conversation, self.steering[0])
                del self.steering[0]

    def _keep(self, undelivered: str) -> None:
        """What a pause kept from the agent is given to it afterwards."""
        if self._steered and self._session.host.pending(self._driver.conversation):
            self.steering.insert(0, undelivered)
        else:
            self._give_back(undelivered)

    def _on_frames(self, frames: list[f.Frame]) -> None:
        if self.steering and any(isinstance(frame, f.Abandoned) for frame in frames):
            self._give_back("\n\n".join(self.steering))  # it was not meant for the next message
            self.steering.clear()
        elif self.steering and isinstance(frames[0], f.TurnStart):
            asyncio.get_running_loop().call_soon(self._deliver)
