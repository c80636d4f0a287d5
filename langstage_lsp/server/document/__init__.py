"""The whole chat in a markdown buffer, through code actions and `workspace/applyEdit`."""

from collections.abc import Iterator

from lsprotocol import types

from langstage_lsp.document import layout
from langstage_lsp.protocol.params import Summary
from langstage_lsp.server.actions import Actions
from langstage_lsp.server.app import Server
from langstage_lsp.server.document import commands, menu
from langstage_lsp.server.document.chats import Chats
from langstage_lsp.server.document.window import Window
from langstage_lsp.server.open_documents import Document, Documents

_RECENT = 5
_MOST = 500


def register(server: Server, documents: Documents, actions: Actions) -> None:
    window = Window(server)
    chats = Chats(server, documents, window)
    commands.register(server, documents, chats, window)

    def own_actions(uri: str) -> Iterator[types.Command]:
        if (chat := chats.open.get(uri)) and not chat.deleted:
            can_steer = "steer" not in (server.host.agent.status.unsupported or ())
            yield from menu.in_chat(chat, can_steer)
        yield menu.command("New conversation", "new")

    def stored() -> list[Summary]:
        """Asking makes no store for a project that has never had a chat."""
        folder = server.host.library.folder
        return server.host.conversations() if folder and folder.is_dir() else []

    def offers(params: types.CodeActionParams) -> Iterator[types.Command]:
        chat = chats.open.get(params.text_document.uri)
        if chat or server.offer is None:  # our own clients have a chat of their own
            yield from own_actions(params.text_document.uri)
            others = [c for c in stored() if not chat or c.id != chat.id]
            yield from map(menu.opening, others[: _MOST if chat else _RECENT])

    def lenses(document: Document) -> Iterator[tuple[int, types.Command]]:
        if document.uri in chats.open and (parts := layout.split(document.text)):
            line = document.position(parts.draft_start).line
            for command in [*own_actions(document.uri), menu.command("Open conversation", "pick")]:
                yield line, command

    actions.offers.append(offers)
    actions.lenses.append(lenses)
