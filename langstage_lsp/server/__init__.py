"""The language server. The only code that knows pygls."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from langstage_lsp.startup import importing


def serve(flags: Mapping[str, Any]) -> int:
    """Serves LSP on standard input and output, and returns the exit code."""
    # The front opens no connection, so it does without OpenSSL if Python has hashes of its own.
    openssl = ("ssl", "_hashlib") if find_spec("_md5") else ("ssl",)
    with importing(without=openssl):
        import asyncio

        from langstage_lsp.conversations.spawn import Process

        runner = asyncio.Runner()
        spare = runner.run(Process.start())  # first, so that both processes import at once
        from langstage_lsp.server.lazy_types import import_lsprotocol

        import_lsprotocol()
        from langstage_lsp.server.features import serve_with

    with runner:
        return runner.run(serve_with(flags, spare))
