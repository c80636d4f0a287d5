"""Guided workflows, and the runs that start in an editor's terminal."""

from langstage_lsp.server.app import Server
from langstage_lsp.server.runs import link, workflows


def register(server: Server) -> None:
    link.register(server)
    workflows.register(server)
