"""Every feature of the server. Each module has a `register` that adds its handlers."""

from collections.abc import Mapping
from typing import Any

from langstage_lsp.conversations.spawn import Process
from langstage_lsp.runs.editor_side.dialler import Dialler
from langstage_lsp.server import authoring, chat, document, editor, lifecycle, runs
from langstage_lsp.server.actions import Actions
from langstage_lsp.server.app import Server
from langstage_lsp.server.diagnostics import Diagnostics
from langstage_lsp.server.open_documents import Documents


async def serve_with(flags: Mapping[str, Any], spare: Process) -> int:
    server = Server(flags, spare)
    documents, diagnostics, dialler = Documents(server), Diagnostics(server), Dialler()
    actions = Actions(server, documents)
    lifecycle.register(server)
    chat.register(server, dialler.runs)
    editor.register(server, documents)
    runs.register(server, dialler, documents, diagnostics)
    document.register(server, documents, actions)
    authoring.register(server, documents, actions, diagnostics)
    return await server.run()
