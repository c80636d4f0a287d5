"""What a line that starts with a colon does."""

import re
from pathlib import Path

from langstage_lsp.cli.commands import rules, stored
from langstage_lsp.cli.commands.export import markdown
from langstage_lsp.cli.commands.init import create
from langstage_lsp.cli.driver import Driver
from langstage_lsp.cli.exits import Problem
from langstage_lsp.cli.input import verbs
from langstage_lsp.cli.output.text import harmless
from langstage_lsp.cli.output.view import Line
from langstage_lsp.cli.session import Session, new_id
from langstage_lsp.display import as_text, one_line
from langstage_lsp.protocol.frames import TurnStart
from langstage_lsp.protocol.params import Summary
from langstage_lsp.protocol.refusals import Refusal

HELP = {
    "new": "Start a new conversation",
    "list": "List this workspace's conversations",
    "continue [name]": "Switch to the latest conversation, or to a named one",
    "rename <title>": "Rename this conversation",
    "delete [name]": "Delete this conversation, or a named one",
    "export <file>": "Save this conversation as markdown",
    "retry": "Send the last message again, in place of its first try",
    "rewind [turn]": "List the turns, or go back to before one. Files stay as they are",
    "fork <turn>": "The same, in a copy of this conversation",
    "rules": "List the actions that are always allowed",
    "revoke <id>": "Revoke one of those rules",
    "state": "Show the agent's state",
    "restart": "Restart the agent",
    "help": "Show this",
}
_KEYS = {
    ":quit, Ctrl-D": "Leave. A pending question stays pending",
    ":cancel, Ctrl-C": "Stop the turn, or drop the pending question",
    "Enter": "Send. During a turn, this steers the agent",
    "Alt-Enter": "Start a new line",
    "Up, Ctrl-R": "Recall or search earlier messages",
    "Ctrl-X Ctrl-E": "Write in your $EDITOR",
}
_NAMES = [usage.split()[0] for usage in HELP]
_COMMAND = re.compile(r":([a-z]+)(?:\s+(.*))?", re.DOTALL)
_ANSWERS = ("cancel", "decision", "approve", "always", "reject", "respond", "value", "edit")


def is_command(line: str) -> bool:
    """A mistyped command counts, so that it is not sent to the agent."""
    return _COMMAND.fullmatch(line) is not None


def is_aside(line: str) -> bool:
    """Whether a line that was typed at a question is a command, and not meant for the question."""
    return is_command(line) and line.split()[0][1:] in _NAMES


class Commands:
    def __init__(self, session: Session, driver: Driver) -> None:
        self._session, self._driver = session, driver
        self._host, self._view = session.host, session.view
        session.keyboard.commands = (*(f":{name}" for name in _NAMES), ":quit")

    async def run(self, line: str) -> None:
        name, rest = verbs.first_word(line[1:].strip())
        if name in _ANSWERS:
            raise Problem("No question is pending.")
        if name not in _NAMES:
            raise Problem(f"There is no :{name}. See :help, or start with a space to send it.")
        await getattr(self, f"_{name}")(rest)

    def enter(self, summary: Summary) -> None:
        self._driver.conversation = summary.id
        self._view.notice(f"Continuing: {one_line(summary.title)}")
        self._view.recall(self._host.transcript(summary.id))
        self._view([*self._host.pending(summary.id)])  # --json shows a script what to answer

    async def _help(self, _: str) -> None:
        rows = {f":{usage}": text for usage, text in HELP.items()} | _KEYS
        self._view.show([Line(f"{keys:18}{text}") for keys, text in rows.items()])

    async def _new(self, _: str) -> None:
        self._driver.conversation = new_id()
        self._view.notice("This is a new conversation.")

    async def _list(self, _: str) -> None:
        self._view.show([Line(stored.listing(self._host.conversations()) or "There are none yet.")])

    async def _continue(self, name: str) -> None:
        self.enter(stored.reopen(self._session, name))

    async def _rename(self, title: str) -> None:
        stored.retitle(self._host, self._current().id, title)
        self._view.notice("Renamed.")

    async def _delete(self, name: str) -> None:
        summary = stored.find(self._host, name, loosely=False) if name else self._current()
        if (keyboard := self._session.keyboard).live:
            sure = await keyboard.answer(f"Delete {one_line(summary.title, 40)}? [y/N] ")
            if verbs.split(sure)[1:] != ("approve", ""):
                return
        await self._host.delete(summary.id)
        self._view.notice(f"Deleted {one_line(summary.title)}")
        if summary.id == self._driver.conversation:
            await self._new("")

    async def _export(self, file: str) -> None:
        if not file:
            raise Problem("Name the file to write, as in :export chat.md")
        summary, path = self._current(), Path(file).expanduser()
        create(path, harmless(markdown(summary.title, self._host.transcript(summary.id))))
        self._view.notice(f"Wrote {path}")

    async def _retry(self, _: str) -> None:
        if not (messages := self._messages()):
            raise Problem("There is no message to send again.")
        last = messages[-1]
        await self._host.rewind(self._driver.conversation, last.turn)
        self._view.said(last.content or "")
        try:
            await self._driver.play(last.content or "", last.attachments)
        except Refusal:  # an attached file may be gone, and the first try is gone too
            self._session.keyboard.give_back(last.content or "")
            raise

    async def _rewind(self, turn: str, into: str | None = None) -> None:
        messages = {str(start.turn): start for start in self._messages()}
        if turn not in messages:
            rows = [Line(f"{n:>4}  {one_line(m.content or '', 70)}") for n, m in messages.items()]
            self._view.show(
                [*rows, Line("Name one of these turns to go back to before it.", "dim")]
            )
            return
        await self._host.rewind(self._driver.conversation, messages[turn].turn, into)
        self._driver.conversation = into or self._driver.conversation
        self._view.notice(f"{'In a copy, back' if into else 'Back'} to before turn {turn}.")
        if self._session.keyboard.live:
            self._session.keyboard.give_back(messages[turn].content or "")

    async def _fork(self, turn: str) -> None:
        await self._rewind(turn, into=new_id())

    async def _rules(self, _: str) -> None:
        self._view.show([Line(rules.listing(self._host) or rules.NONE)])

    async def _revoke(self, id: str) -> None:
        self._view.notice(rules.revoke(self._host, id))

    async def _state(self, _: str) -> None:
        state = await self._host.state(self._current().id)
        self._view.show([Line(as_text(state.values, indent=2))])

    async def _restart(self, _: str) -> None:
        await self._host.restart()

    def _current(self) -> Summary:
        for summary in self._host.conversations():
            if summary.id == self._driver.conversation:
                return summary
        raise Problem("This conversation has no messages yet.")

    def _messages(self) -> list[TurnStart]:
        frames = self._host.transcript(self._current().id)
        return [each for each in frames if isinstance(each, TurnStart) and not each.decisions]
