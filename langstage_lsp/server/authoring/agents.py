"""The ways from a source file into the chat: a graph's code lens, and a diagnostic's action."""

import asyncio
from collections.abc import Iterator

from lsprotocol import types

from langstage_lsp.authoring.agents import agents_in, spec_of
from langstage_lsp.authoring.graphs import graphs_in
from langstage_lsp.display import one_line
from langstage_lsp.protocol import places
from langstage_lsp.protocol.codec import unstructure
from langstage_lsp.protocol.inputs import Attachment
from langstage_lsp.protocol.params import AgentsResult, Empty
from langstage_lsp.server.actions import Actions
from langstage_lsp.server.app import Server
from langstage_lsp.server.open_documents import Document, Documents

_TITLE_LENGTH = 50


def register(server: Server, documents: Documents, actions: Actions) -> None:
    def command(title: str, name: str, argument: object) -> types.Command:
        """Our own clients carry these out themselves. For the rest the chat document does."""
        owner = "langstage" if server.offer is not None else "langstage.document"
        return types.Command(title, f"{owner}.{name}", arguments=[argument])

    def lenses(document: Document) -> Iterator[tuple[int, types.Command]]:
        if document.path and document.path.suffix == ".py":
            for graph in graphs_in(document.text):
                spec = spec_of(server.host.agent.home, document.path, graph.name)
                yield graph.line, command("Chat with this agent", "chatWithAgent", spec)

    def offers(params: types.CodeActionParams) -> Iterator[types.Command]:
        uri = params.text_document.uri
        lines = range(params.range.start.line, params.range.end.line + 1)
        for found in params.context.diagnostics:
            summary = one_line(found.message, _TITLE_LENGTH)
            attachment = Attachment("diagnostics", uri, diagnostics=[_ours(found)])
            yield command(f"Send to the agent: {summary}", "attach", unstructure(attachment))
        if server.offer is None and uri in documents.open:  # Helix and Eglot have no code lenses
            yield from (lens for line, lens in lenses(documents.open[uri]) if line in lines)

    actions.lenses.append(lenses)
    actions.offers.append(offers)

    @server.feature("langstage/agents")
    async def agents(_: Empty) -> AgentsResult:
        return AgentsResult(await asyncio.to_thread(agents_in, server.host.agent.home))


def _ours(found: types.Diagnostic) -> places.Diagnostic:
    start, end = (
        places.Position(p.line, p.character) for p in (found.range.start, found.range.end)
    )
    severity = found.severity and found.severity.value
    return places.Diagnostic(places.Range(start, end), found.message, severity, found.source)
