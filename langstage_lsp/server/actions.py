"""Code actions and code lenses, gathered from every feature that has some."""

from collections.abc import Callable, Iterable

from lsprotocol import types

from langstage_lsp.server.app import Server
from langstage_lsp.server.open_documents import Document, Documents
from langstage_lsp.server.ranges import start_of


class Actions:
    """`offers` give the code actions for a request, and `lenses` the code lenses of a document."""

    def __init__(self, server: Server, documents: Documents) -> None:
        self.offers: list[Callable[[types.CodeActionParams], Iterable[types.Command]]] = []
        self.lenses: list[Callable[[Document], Iterable[tuple[int, types.Command]]]] = []

        @server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
        def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
            # Editors run what they asked for by kind on saving, where nothing of ours belongs.
            only = params.context.only
            if only and types.CodeActionKind.QuickFix not in only:
                return []
            commands = [command for offer in self.offers for command in offer(params)]
            kind = types.CodeActionKind.QuickFix
            return [types.CodeAction(c.title, kind, command=c) for c in commands]

        @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
        def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
            document = documents.open.get(params.text_document.uri)
            found = [pair for lens in self.lenses if document for pair in lens(document)]
            return [types.CodeLens(start_of(line), command) for line, command in found]
