"""The language server. The only code that knows pygls."""

from collections.abc import Mapping
from typing import Any

from langstage_lsp.startup import importing


def serve(flags: Mapping[str, Any]) -> int:
    """Serves LSP on standard input and output, and returns the exit code."""
    with importing(without=("ssl",)):  # the front opens no connection
        import asyncio

        from langstage_lsp.conversations.spawn import Process

        runner = asyncio.Runner()
        spare = runner.run(Process.start())  # first, so that both processes import at once
        from langstage_lsp.server.features import serve_with

    with runner:
        return runner.run(serve_with(flags, spare))
