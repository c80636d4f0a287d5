from langstage_lsp.server.app import Server


def register(server: Server) -> None:
    pass
