"""Diagnostics as a model reads them."""

from langstage_lsp.protocol.places import Diagnostic

_SEVERITIES = {1: "error", 2: "warning", 3: "information", 4: "hint"}


def describe(name: str, diagnostic: Diagnostic) -> str:
    start, severity = diagnostic.range.start, _SEVERITIES.get(diagnostic.severity or 1, "error")
    source = f" ({diagnostic.source})" if diagnostic.source else ""
    return (
        f"{name}:{start.line + 1}:{start.character + 1}: {severity}: {diagnostic.message}{source}"
    )
