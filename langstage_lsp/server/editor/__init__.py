from langstage_lsp.server.app import Server
from langstage_lsp.server.documents import documents_of


def register(server: Server) -> None:
    documents_of(server)
