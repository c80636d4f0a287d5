"""Guided workflows, and the runs that start in an editor's terminal."""

from langstage_lsp.runs.editor_side.dialler import Dialler
from langstage_lsp.server.app import Server
from langstage_lsp.server.diagnostics import Diagnostics
from langstage_lsp.server.open_documents import Documents
from langstage_lsp.server.runs import link, workflows


def register(
    server: Server, dialler: Dialler, documents: Documents, diagnostics: Diagnostics
) -> None:
    link.register(server, dialler, documents, diagnostics)
    workflows.register(server)
