"""Diagnostics, completion, hover and go to definition in langstage.toml."""

import asyncio
import json
import os
from pathlib import Path

from lsprotocol import types

from langstage_lsp.authoring import configuration as toml
from langstage_lsp.authoring.agents import agents_in
from langstage_lsp.authoring.specs import locate
from langstage_lsp.config.langstage_toml import FILE_NAME, KEYS
from langstage_lsp.server.app import Server
from langstage_lsp.server.authoring.marks import error_on, text_of
from langstage_lsp.server.diagnostics import Diagnostics
from langstage_lsp.server.open_documents import Document, Documents
from langstage_lsp.server.ranges import span, start_of

Kind = types.CompletionItemKind
Params = types.CompletionParams | types.HoverParams | types.DefinitionParams


class _Cursor:
    def __init__(self, document: Document, path: Path, position: types.Position) -> None:
        self.document, self.home = document, path.parent
        self.number, self.column = document.locate(position)
        self.line = toml.read_line(document.lines, self.number)
        self.text = document.lines[self.number]

    def within(self, columns: tuple[int, int] | None) -> types.Range | None:
        inside = columns is not None and columns[0] <= self.column <= columns[1]
        return span(self.document, self.number, *columns) if columns and inside else None


def register(server: Server, documents: Documents, diagnostics: Diagnostics) -> None:
    def cursor(params: Params) -> _Cursor | None:
        document = documents.open.get(params.text_document.uri)
        path = _toml_path(document) if document else None
        return _Cursor(document, path, params.position) if document and path else None

    def check(*_: object) -> None:
        """The project's own file counts even when it is closed, once it is known to fail."""
        paths = set(filter(None, map(_toml_path, documents.open.values())))
        if server.host.agent.status.state == "failed" or server.host.agent.settings is None:
            paths.add(server.host.agent.home / FILE_NAME)
        found = {}
        for path in filter(lambda path: documents.at(path) or os.path.isfile(path), paths):
            uri, text = text_of(documents, path)
            problems = toml.problems(text.text, path)
            found[uri] = [error_on(text, (p.line or 1) - 1, p.problem) for p in problems]
        diagnostics.replace(FILE_NAME, found)

    def on_document(document: Document) -> None:
        if _toml_path(document):
            check()

    def begin() -> None:
        server.host.agent.status_changed.connect(check)
        check()

    server.initialized.connect(begin)
    for signal in (documents.opened, documents.changed, documents.closed):
        signal.connect(on_document)
    documents.saved.connect(check)  # any file may be the one that the spec was missing

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(['"']))
    async def complete(params: types.CompletionParams) -> list[types.CompletionItem] | None:
        return await _completions(at) if (at := cursor(params)) else None

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        if (at := cursor(params)) and (help := toml.help_for(at.line.name)):
            where = at.within(at.line.name_span) or at.within(at.line.value_span)
            return types.Hover(_markdown(help), where) if where else None
        return None

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> types.Location | None:
        if (at := cursor(params)) and at.line.name == toml.SPEC and at.line.value_span:
            target = locate(at.home, at.text[slice(*at.line.value_span)].strip("\"' "))
            if target and os.path.isfile(target.path):
                return types.Location(documents.uri_of(target.path), start_of(target.line or 0))
        return None


async def _completions(at: _Cursor) -> list[types.CompletionItem]:
    line = at.line
    if where := at.within(line.value_span):
        if line.name in KEYS and KEYS[line.name].kind is bool:
            return [_item(word, word, where, Kind.Value) for word in ("true", "false")]
        agents = await asyncio.to_thread(agents_in, at.home) if line.name == toml.SPEC else []
        return [_spec_item(agent.spec, at) for agent in agents]
    if not (where := at.within(line.name_span)):
        return []
    if line.is_header:
        end = "" if "]" in at.text else "]"
        return [_item(name, name + end, where, Kind.Module, name) for name in toml.HEADERS]
    end = "" if line.value_span else " = "
    keys = toml.keys_under(line.table).items()
    return [_item(key, key + end, where, Kind.Property, full) for key, full in keys]


def _spec_item(spec: str, at: _Cursor) -> types.CompletionItem:
    """Editors filter by the text that an item replaces, so an opening quote stays out of that."""
    assert at.line.value_span
    start, end = at.line.value_span
    quote, text = at.text[start : min(start + 1, at.column)], json.dumps(spec, ensure_ascii=False)
    if quote in ('"', "'"):
        closed = end - start > 1 and at.text[end - 1] == quote and at.column < end
        start, end = start + 1, end - closed
        text = text[1:-1] + ("" if closed else quote)
    return _item(spec, text, span(at.document, at.number, start, end), Kind.Reference)


def _item(
    label: str, text: str, where: types.Range, kind: Kind, key: str = ""
) -> types.CompletionItem:
    help = toml.help_for(key)
    return types.CompletionItem(
        label,
        kind=kind,
        documentation=_markdown(help) if help else None,
        text_edit=types.TextEdit(where, text),
    )


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def _toml_path(document: Document) -> Path | None:
    return document.path if document.path and document.path.name == FILE_NAME else None
