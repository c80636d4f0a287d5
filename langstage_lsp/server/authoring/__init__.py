"""Help for the agent's author, through standard LSP."""

from langstage_lsp.server.app import Server
from langstage_lsp.server.authoring import agents, configuration, faults


def register(server: Server) -> None:
    for feature in (agents, configuration, faults):
        feature.register(server)
