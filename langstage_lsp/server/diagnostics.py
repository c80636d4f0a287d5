"""The one publisher of diagnostics. LSP replaces a file's whole list, so sources are merged."""

from collections.abc import Mapping, Sequence

from lsprotocol import types

from langstage_lsp.server.app import Server


class Diagnostics:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._sources: dict[str, dict[str, list[types.Diagnostic]]] = {}

    def replace(self, source: str, by_uri: Mapping[str, Sequence[types.Diagnostic]]) -> None:
        """From now on these are all that `source` has to say. An empty mapping clears it."""
        before = self._sources.pop(source, {})
        after = {uri: list(found) for uri, found in by_uri.items() if found}
        if after:
            self._sources[source] = after
        for uri in before | after:
            if before.get(uri) != after.get(uri):
                merged = [one for files in self._sources.values() for one in files.get(uri, ())]
                self._server.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, merged)
                )
