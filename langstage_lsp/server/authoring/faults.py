"""Shows a load error, or a node's exception, on the line that failed."""

import os
from pathlib import Path

from langstage_lsp.authoring.faults import failing_line
from langstage_lsp.authoring.specs import locate
from langstage_lsp.protocol.agents import Failure, Status
from langstage_lsp.protocol.frames import Error
from langstage_lsp.server.app import Server
from langstage_lsp.server.authoring.marks import error_on, text_of
from langstage_lsp.server.diagnostics import Diagnostics
from langstage_lsp.server.open_documents import Documents


def register(server: Server, documents: Documents, diagnostics: Diagnostics) -> None:
    def show(place: tuple[Path, int] | None, message: str = "") -> None:
        found = {}
        if place:
            path, line = place
            uri, text = text_of(documents, path)
            found[uri] = [error_on(text, line, message.removeprefix(f"{path}:{line + 1}: "))]
        diagnostics.replace("agent", found)

    def blamed(failure: Failure, spec: str | None) -> tuple[Path, int] | None:
        """With no traceback, what the spec names is at fault: it is not a graph, say."""
        if place := failing_line(failure.traceback or ""):
            return place
        target = locate(server.host.agent.home, spec) if spec else None
        return (target.path, target.line or 0) if target and os.path.isfile(target.path) else None

    def on_status(status: Status) -> None:
        if status.state == "failed" and status.error:
            show(blamed(status.error, status.agent_spec), status.error.message)
        elif status.state != "loading":
            show(None)

    def on_turn(error: Error | None) -> None:
        if server.host.agent.status.state != "ready":  # the turn only repeats the load's error
            return
        if error is None:
            show(None)
        elif place := failing_line(error.traceback or ""):
            show(place, error.error)

    def begin() -> None:
        server.host.agent.status_changed.connect(on_status)
        server.host.errors.connect(on_turn)
        on_status(server.host.agent.status)

    server.initialized.connect(begin)
