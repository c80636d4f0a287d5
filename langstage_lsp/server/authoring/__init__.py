"""Help for the agent's author, through standard LSP."""

from langstage_lsp.server.app import Server
from langstage_lsp.server.authoring import agents


def register(server: Server) -> None:
    agents.register(server)
