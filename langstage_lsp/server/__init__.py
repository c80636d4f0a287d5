"""The language server. The only code that knows pygls."""

import asyncio
import contextlib
import gc
from collections.abc import Mapping
from typing import Any

from langstage_lsp.conversations.spawn import Process


def serve(flags: Mapping[str, Any]) -> int:
    """Serves LSP on standard input and output, and returns the exit code."""
    with contextlib.suppress(KeyboardInterrupt):
        return asyncio.run(_serve(flags))
    return 130


async def _serve(flags: Mapping[str, Any]) -> int:
    spare = await Process.start()  # first, so that both processes import at the same time
    from langstage_lsp.server.features import build

    server = build(flags, spare)
    gc.freeze()
    gc.enable()
    return await server.run()
