"""The commands behind the code actions. Each answers at once, and works on afterwards."""

import inspect
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Literal

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from langstage_lsp.display import one_line
from langstage_lsp.document.escaping import visible
from langstage_lsp.events import background
from langstage_lsp.protocol.codec import ShapeError, structure
from langstage_lsp.protocol.inputs import Attachment
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.server.app import Server
from langstage_lsp.server.document.chats import Chats
from langstage_lsp.server.document.menu import PREFIX
from langstage_lsp.server.document.window import Window
from langstage_lsp.server.open_documents import Documents
from langstage_lsp.workspace.diagnostics import describe
from langstage_lsp.workspace.tree import Tree

Choice = Literal["approve", "reject", "respond", "edit", "explain", "conversation", "workspace"]
Handler = Callable[..., Awaitable[None]]

_PICKED_FROM = 20
_QUOTED_LINES = 20


def register(server: Server, documents: Documents, chats: Chats, window: Window) -> None:
    def command(name: str) -> Callable[[Handler], None]:
        return lambda handler: _add(server, window, PREFIX + name, handler)

    @command("new")
    async def new() -> None:
        await chats.new()

    @command("chatWithAgent")
    async def chat_with_agent(spec: str) -> None:
        await chats.new(spec)

    @command("open")
    async def open_conversation(conversation: str) -> None:
        await chats.show(conversation)

    @command("pick")
    async def pick() -> None:
        latest = enumerate(server.host.conversations()[:_PICKED_FROM], 1)
        ids = {f"{number}. {visible(one_line(c.title, 60))}": c.id for number, c in latest}
        if not ids:
            window.say("There are no conversations yet.")
        elif (picked := await window.pick("Open conversation", list(ids))) in ids:
            await chats.show(ids[picked])

    @command("send")
    async def send(conversation: str) -> None:
        chats.use_agent_of(chat := chats.require(conversation))
        await chat.send()

    @command("steer")
    async def steer(conversation: str) -> None:
        chats.require(conversation).steer()

    @command("decide")
    async def decide(conversation: str, choice: Choice, keys: list[str]) -> None:
        chats.use_agent_of(chat := chats.require(conversation))
        await chat.decide(choice, keys)

    @command("stop")
    async def stop(conversation: str) -> None:
        await server.host.cancel(conversation)

    @command("attach")
    async def attach(attachment: Attachment) -> None:
        """Into the draft, where the user sees it and can add a question."""
        text = _described(attachment, server.host.agent.tree, documents)
        if chat := next((c for c in reversed(chats.open.values()) if not c.deleted), None):
            chat.add_to_draft(text)
            await chats.show(chat.id)
        else:
            await chats.new(draft=text)


def _add(server: Server, window: Window, name: str, handler: Handler) -> None:
    kinds = [p.annotation for p in inspect.signature(handler).parameters.values()]

    async def work(arguments: list[Any]) -> None:
        try:
            await handler(*arguments)
        except Refusal as refusal:  # Helix only logs a command's error
            window.say(str(refusal), types.MessageType.Warning)

    def start(*given: Any) -> None:
        try:
            background(work([structure(*pair) for pair in zip(given, kinds, strict=True)]))
        except (ShapeError, ValueError) as error:
            raise JsonRpcInvalidParams(f"Invalid arguments for {name}. {error}") from None

    server.command(name)(start)


def _described(attachment: Attachment, tree: Tree, documents: Documents) -> str:
    uri = attachment.uri or ""
    path, document = Path(to_fs_path(uri) or uri), documents.open.get(uri)
    name = tree.name(path)
    lines = []
    for found in attachment.diagnostics or ():
        first, last = found.range.start.line, found.range.end.line
        code = document.lines[first : last + 1][:_QUOTED_LINES] if document else []
        lines += [describe(name, found), ""]
        lines += [f"    {line.rstrip()}" for line in code]
    return visible("\n".join([*lines, "", ""]))
