"""What a command works with: the core, a view that suits the output, and a keyboard."""

import contextlib
import os
import sys
import uuid
from argparse import Namespace
from collections.abc import AsyncIterator
from pathlib import Path

from attrs import frozen

from langstage_lsp.cli.arguments import flags
from langstage_lsp.cli.driver import Ask, Driver
from langstage_lsp.cli.input.history import recalled
from langstage_lsp.cli.input.keyboard import Keyboard, Lines, at_terminal
from langstage_lsp.cli.output.plain import JsonView, PlainView
from langstage_lsp.cli.output.view import View
from langstage_lsp.config.settings import Overrides
from langstage_lsp.conversations.host import Host
from langstage_lsp.conversations.spawn import Process
from langstage_lsp.protocol.agents import Status
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.folders import state_folder


@frozen
class Session:
    host: Host
    view: View
    keyboard: Keyboard
    overrides: Overrides

    def driver(self, conversation: str | None = None, ask: Ask | None = None) -> Driver:
        return Driver(self.host, self.view, self.keyboard, conversation or new_id(), ask)


@frozen
class Launch:
    """A command's arguments, and the worker that was started for it, if it runs the agent."""

    arguments: Namespace
    spare: Process | None
    view: View

    @property
    def overrides(self) -> Overrides:
        return Overrides(Path.cwd(), flags(self.arguments))

    @contextlib.asynccontextmanager
    async def host(
        self, temporary: bool = False, overrides: Overrides | None = None
    ) -> AsyncIterator[Host]:
        host = Host(overrides or self.overrides, self.spare, temporary)

        def follow(status: Status) -> None:
            self.view.debug = bool(host.agent.settings and host.agent.settings.get("debug"))
            self.view.activity = "Loading the agent" if status.state == "loading" else None

        follow(host.agent.status)
        host.agent.status_changed.connect(follow)
        try:
            yield host
        finally:
            await host.close()

    @contextlib.asynccontextmanager
    async def session(
        self, temporary: bool = False, typing: bool = False, overrides: Overrides | None = None
    ) -> AsyncIterator[Session]:
        """Without `typing`, standard input is left alone until a line is asked for."""
        overrides = overrides or self.overrides
        async with contextlib.AsyncExitStack() as stack:
            host = await stack.enter_async_context(self.host(temporary, overrides))
            keyboard: Keyboard = Lines()
            if not isinstance(self.view, PlainView):
                from langstage_lsp.cli.input.screen import open_screen

                typing = typing and at_terminal()
                state = state_folder(host.agent.workspace)
                history = recalled(state) if typing and not temporary else []
                screen = await stack.enter_async_context(open_screen(self.view, typing, history))
                keyboard = screen if typing else keyboard
            yield Session(host, self.view, keyboard, overrides)


def choose_view(arguments: Namespace) -> View:
    if arguments.json:
        return JsonView()
    on_screen = sys.stdout.isatty() and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    if not (on_screen and arguments.command.draws):
        return PlainView()
    from langstage_lsp.cli.output.pretty import PrettyView

    return PrettyView()


async def forget(host: Host, conversation: str) -> None:
    """An agent with a durable checkpointer of its own would keep the thread for ever."""
    with contextlib.suppress(Refusal):
        await host.delete(conversation)


def new_id() -> str:
    return str(uuid.uuid4())
