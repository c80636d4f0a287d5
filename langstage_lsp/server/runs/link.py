"""The link to terminal runs: its settings, its methods, and findings as diagnostics."""

from collections import defaultdict
from functools import cache
from pathlib import Path

from lsprotocol import types

from langstage_lsp.protocol.params import Empty
from langstage_lsp.runs import address
from langstage_lsp.runs.editor_side.dialler import Dialler
from langstage_lsp.runs.messages import About
from langstage_lsp.server.app import Server
from langstage_lsp.server.diagnostics import Diagnostics
from langstage_lsp.server.open_documents import Documents
from langstage_lsp.workflows.findings import Finding, findings

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}
_LINE_END = 10_000  # LSP takes a column past the end of a line for its end


def register(
    server: Server, dialler: Dialler, documents: Documents, diagnostics: Diagnostics
) -> None:
    own_path = cache(address.fresh_path)
    applied: object = None

    def path() -> str:
        given = (server.settings.socket or "").strip()
        return address.resolved(given, server.host.agent.workspace) if given else own_path()

    def apply_settings() -> None:
        """Other settings leave a Connect or a Disconnect in force."""
        nonlocal applied
        if server.offer is None and not server.settings.socket:
            return
        wanted = path(), server.settings.auto_connect is not False
        if wanted != applied:
            applied = wanted
            (dialler.connect if wanted[1] else dialler.disconnect)(path())

    def publish(about: About, report: str) -> None:
        folder = server.host.agent.workspace / Path(about.folder or "")
        by_uri = defaultdict(list)
        for finding in findings(report, folder):
            by_uri[documents.uri_of(finding.path)].append(_diagnostic(finding, about))
        diagnostics.replace(f"run {about.command} in {folder}", by_uri)

    def warn(text: str) -> None:
        server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, text))

    server.initialized.connect(apply_settings)
    server.settings_changed.connect(apply_settings)
    server.leaving.connect(dialler.close)  # or cancelling an open `decide` would stop the run
    dialler.link_changed.connect(lambda link: server.tell("langstage/link", link))
    dialler.runs.changed.connect(lambda: server.tell("langstage/conversationsChanged", Empty()))
    dialler.runs.reported.connect(publish)
    dialler.warned.connect(warn)

    @server.feature("langstage/connect")
    def connect(_: Empty) -> None:
        dialler.connect(path())

    @server.feature("langstage/disconnect")
    def disconnect(_: Empty) -> None:
        dialler.disconnect(path())


def _diagnostic(finding: Finding, about: About) -> types.Diagnostic:
    line = finding.line - 1
    return types.Diagnostic(
        types.Range(types.Position(line, 0), types.Position(line, _LINE_END)),
        finding.message,
        _SEVERITIES[finding.severity],
        code=about.command,
        source="langstage",
    )
