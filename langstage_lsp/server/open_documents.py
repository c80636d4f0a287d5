"""The editor's open documents. pygls's own copy splits lines wrongly, and is slow when large."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types

from langstage_lsp.events import Signal
from langstage_lsp.server.app import Server
from langstage_lsp.workspace.files import path_of
from langstage_lsp.workspace.text import Text


class Document(Text):
    """`path` has its symlinks resolved, and is None unless the document is a file."""

    def __init__(self, uri: str, version: int, text: str, encoding: str) -> None:
        super().__init__(text, encoding)
        self.uri = uri
        self.version = version
        self.path = path_of(uri)

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        if isinstance(change, types.TextDocumentContentChangePartial):
            self.replace(change.range.start, change.range.end, change.text)
        else:
            self._text, self._lines, self._starts = change.text, None, None


class Documents:
    """`open` is by URI, as the editor spells it."""

    def __init__(self, server: Server) -> None:
        self.open: dict[str, Document] = {}
        self.opened = Signal[[Document]]()
        self.changed = Signal[[Document]]()
        self.saved = Signal[[Document]]()
        self.closed = Signal[[Document]]()
        self._server = server
        handlers: dict[str, Callable[[Any], None]] = {
            types.TEXT_DOCUMENT_DID_OPEN: self._did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._did_change,
            types.TEXT_DOCUMENT_DID_SAVE: self._did_save,
            types.TEXT_DOCUMENT_DID_CLOSE: self._did_close,
        }
        for method, handler in handlers.items():
            server.protocol.fm.add_builtin_feature(method, handler)

    @property
    def encoding(self) -> str:
        """What `initialize` negotiated."""
        chosen = self._server.protocol.server_capabilities.position_encoding
        return types.PositionEncodingKind(chosen).value

    def at(self, path: Path) -> Document | None:
        """`path` has its symlinks resolved."""
        return next((document for document in self.open.values() if document.path == path), None)

    def uri_of(self, path: Path) -> str:
        """As the editor spells it, which differs if it opened the folder through a symlink."""
        if document := self.at(path.resolve()):
            return document.uri
        workspace = self._server.workspace
        folders: list[str] = [each.uri for each in workspace.folders.values()]
        for folder in [*folders, workspace.root_uri or ""]:
            if (root := path_of(folder)) and path.is_relative_to(root):
                return folder.rstrip("/") + path.as_uri().removeprefix(root.as_uri().rstrip("/"))
        return path.as_uri()

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        document = self.open[item.uri] = Document(item.uri, item.version, item.text, self.encoding)
        self.opened.emit(document)

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.open.get(params.text_document.uri):
            for change in params.content_changes:
                document.apply(change)
            document.version = params.text_document.version
            self.changed.emit(document)

    def _did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        if document := self.open.get(params.text_document.uri):
            self.saved.emit(document)

    def _did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self.open.pop(params.text_document.uri, None):
            self.closed.emit(document)
