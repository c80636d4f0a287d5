"""Notices when the files that make up the agent change."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from langstage_lsp.conversations.events import background
from langstage_lsp.protocol.digests import digest

_QUIET_MS = 200


def digest_on_disk(path: str) -> str:
    try:
        return digest(Path(path).read_bytes())
    except OSError:
        return ""


class Sources:
    """Watches only the folders that hold known files, so a large workspace is never crawled."""

    def __init__(self, on_save: Callable[[set[str]], None] | None) -> None:
        self._on_save = on_save
        self._digests: dict[str, tuple[object, str]] = {}
        self._folders: set[str] = set()
        self._watching: asyncio.Task[None] | None = None

    def changed(self, files: dict[str, str]) -> bool:
        """Whether any file now differs from its digest. Cheap enough to ask before every turn."""
        return any(self._digest(path) != expected for path, expected in files.items())

    def watch(self, files: Iterable[str]) -> None:
        folders = set(filter(os.path.isdir, map(os.path.dirname, files)))
        if self._on_save and not folders <= self._folders:
            self.close()
            self._folders = folders
            self._watching = background(self._watch(self._on_save))

    def close(self) -> None:
        if self._watching:
            self._watching.cancel()

    def _digest(self, path: str) -> str:
        try:
            status = os.stat(path)
        except OSError:
            return ""
        stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        if self._digests.get(path, (None,))[0] != stamp:
            self._digests[path] = stamp, digest_on_disk(path)
        return self._digests[path][1]

    async def _watch(self, on_save: Callable[[set[str]], None]) -> None:
        await asyncio.sleep(_QUIET_MS / 1000)  # imports come in bursts
        from watchfiles import awatch

        # The check catches saves from before the watch began.
        asyncio.get_running_loop().call_soon(on_save, set())
        # With no watches left, or a folder gone, the check before each turn still reloads.
        with contextlib.suppress(OSError):
            folders = self._folders
            async for changes in awatch(
                *folders, recursive=False, step=_QUIET_MS, watch_filter=None
            ):
                on_save({path for _, path in changes})
