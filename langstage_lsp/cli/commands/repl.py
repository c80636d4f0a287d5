"""`--repl` and `--continue`: a conversation, line by line."""

import asyncio
import signal
import sys

from langstage_lsp.cli import exits
from langstage_lsp.cli.attendant import attended
from langstage_lsp.cli.commands.repl_commands import Commands, is_aside, is_command
from langstage_lsp.cli.commands.stored import is_loaded, reopen
from langstage_lsp.cli.input.history import remember
from langstage_lsp.cli.input.keyboard import Stop
from langstage_lsp.cli.input.questions import Aside, Asker
from langstage_lsp.cli.output.view import Line
from langstage_lsp.cli.session import Launch, Session, new_id
from langstage_lsp.protocol.agents import Status
from langstage_lsp.protocol.frames import Frame, Steer, TurnStart
from langstage_lsp.protocol.refusals import Refusal


async def repl(launch: Launch) -> int:
    async with launch.session(typing=True) as session:
        chat = Repl(session)
        async with attended(session, chat.driver, launch.arguments, "repl"):
            return await chat.run(launch.arguments.resume)


class Repl:
    def __init__(self, session: Session) -> None:
        self.driver = session.driver(ask=Asker(session.keyboard, session.view, is_aside))
        self.driver.is_command = is_command
        self._session = session
        self._host, self._view, self._keyboard = session.host, session.view, session.keyboard
        self._commands = Commands(session, self.driver)
        self._loaded: str | None = None
        if session.keyboard.live:
            self.driver.frames.connect(self._remember)

    async def run(self, resume: str | None) -> int:
        summary = None if resume is None else reopen(self._session, resume)
        await self._start_agent()
        if not self._keyboard.live and sys.stdin and sys.stdin.isatty():  # a person, all the same
            loop = asyncio.get_running_loop()
            signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(self.driver.stop))
        if summary:
            self._commands.enter(summary)
        while True:
            try:
                await self._step()
            except EOFError:
                break
            except Stop:
                self._view.notice("Ctrl-D or :quit leaves.")
            except (Refusal, exits.Problem) as problem:
                self._view.problem(str(problem))
        if not self._host.pending(self.driver.conversation):
            return exits.OK
        self._view.notice("The question is still pending. --continue asks it again.")
        return exits.PAUSED

    async def _start_agent(self) -> None:
        """A person can type while it loads, and mend it if it fails. A script can do neither."""
        agent = self._host.agent
        if not (self._keyboard.live and agent.label):
            async with agent.use():
                pass
        if self._keyboard.live:
            title = f"{agent.label} in {agent.workspace}"
            self._view.show([Line(title, "bold"), Line(":help lists commands and keys.", "dim")])
        self._on_status(agent.status)
        agent.status_changed.connect(self._on_status)
        agent.start()

    async def _step(self) -> None:
        try:
            if self._host.pending(self.driver.conversation):
                await self.driver.settle()
            elif (line := await self._keyboard.message()).strip():
                self._view.said(line)
                await (self._commands.run(line) if is_command(line) else self._send(line))
        except Aside as aside:
            await self._commands.run(str(aside))

    async def _send(self, line: str) -> None:
        self._leave_other_agents_conversation()
        try:
            await self.driver.play(line)
        except Refusal as refusal:
            if refusal.reason in ("busy", "paused"):  # another window has the conversation
                self._keyboard.give_back(line)
            raise

    def _remember(self, frames: list[Frame]) -> None:
        state = self._host.library.folder
        for frame in frames:
            if state and isinstance(frame, TurnStart | Steer) and frame.content:
                remember(state, self.driver.conversation, frame.content)

    def _leave_other_agents_conversation(self) -> None:
        """Saving langstage.toml can switch the agent."""
        self._host.agent.refresh()
        record = self._host.library.transcripts.record(self.driver.conversation)
        if record and self._host.agent.label and not is_loaded(self._session, record.agent):
            self.driver.conversation = new_id()
            self._view.notice("This is another agent, so a new conversation begins.")

    def _on_status(self, status: Status) -> None:
        if status.error and not self._view.busy and self._keyboard.live:  # or the turn says it
            self._view.problem(status.error.message, status.error.traceback)
            self._view.notice("Saving the agent's files tries again.")
        if status.state == "failed":
            self._loaded = self._loaded or status.agent_spec
        if status.state != "ready":
            return
        if self._loaded == status.agent_spec:
            self._view.notice("The agent was reloaded.")
        self._loaded = status.agent_spec
