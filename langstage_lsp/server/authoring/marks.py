"""Makes the diagnostic for one line of a file."""

from pathlib import Path

from lsprotocol import types

from langstage_lsp.authoring.agents import source_of
from langstage_lsp.server.open_documents import Documents
from langstage_lsp.server.ranges import span
from langstage_lsp.workspace.text import Text


def text_of(documents: Documents, path: Path) -> tuple[str, Text]:
    """The file's URI and text, as the editor has them if it does."""
    if document := documents.at(path.resolve()):
        return document.uri, document
    return documents.uri_of(path), Text(source_of(path), documents.encoding)


def error_on(text: Text, line: int, message: str) -> types.Diagnostic:
    line = min(line, len(text.lines) - 1)
    code = text.lines[line].rstrip()
    where = span(text, line, len(code) - len(code.lstrip()), len(code))
    return types.Diagnostic(where, message, types.DiagnosticSeverity.Error, source="langstage")
