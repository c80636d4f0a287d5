"""Every feature of the server. Each module has a `register` that adds its handlers."""

from collections.abc import Mapping
from typing import Any

from langstage_lsp.conversations.spawn import Process
from langstage_lsp.server import authoring, chat, document, editor, lifecycle, runs
from langstage_lsp.server.app import Server


async def serve_with(flags: Mapping[str, Any], spare: Process) -> int:
    server = Server(flags, spare)
    for feature in (lifecycle, chat, editor, runs, document, authoring):
        feature.register(server)
    return await server.run()
