"""Help for the agent's author, through standard LSP."""

from langstage_lsp.server.actions import Actions
from langstage_lsp.server.app import Server
from langstage_lsp.server.authoring import agents, configuration, faults
from langstage_lsp.server.diagnostics import Diagnostics
from langstage_lsp.server.open_documents import Documents


def register(
    server: Server, documents: Documents, actions: Actions, diagnostics: Diagnostics
) -> None:
    agents.register(server, documents, actions)
    configuration.register(server, documents, diagnostics)
    faults.register(server, documents, diagnostics)
