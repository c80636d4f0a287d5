"""Every feature of the server. Each module has a `register` that adds its handlers."""

from collections.abc import Mapping
from typing import Any

from langstage_lsp.conversations.spawn import Process
from langstage_lsp.server import chat, lifecycle
from langstage_lsp.server.app import Server


def build(flags: Mapping[str, Any], spare: Process) -> Server:
    server = Server(flags, spare)
    lifecycle.register(server)
    chat.register(server)
    return server
