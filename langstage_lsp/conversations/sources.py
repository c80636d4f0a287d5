"""Notices when the files that make up the agent change."""

import asyncio
import contextlib
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from langstage_lsp.protocol.digests import digest

_QUIET_MS = 250  # watchfiles also wakes this often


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
        self._watch: _Watch | None = None

    def changed(self, files: dict[str, str]) -> bool:
        """Whether any file now differs from its digest. Cheap enough to ask before every turn."""
        return any(self._digest(path) != expected for path, expected in files.items())

    def watch(self, files: Iterable[str]) -> None:
        folders = set(filter(os.path.isdir, set(map(os.path.dirname, files))))
        if self._on_save and not (self._watch and folders <= self._watch.folders):
            self.close()
            self._watch = _Watch(folders, self._on_save)
            self._watch.start()

    def close(self) -> None:
        if self._watch:
            self._watch.stopped.set()

    def _digest(self, path: str) -> str:
        try:
            status = os.stat(path)
        except OSError:
            return ""
        stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        if self._digests.get(path, (None,))[0] != stamp:
            self._digests[path] = stamp, digest_on_disk(path)
        return self._digests[path][1]


class _Watch(threading.Thread):
    def __init__(self, folders: set[str], on_save: Callable[[set[str]], None]) -> None:
        super().__init__()
        self.folders = folders
        self.stopped = threading.Event()
        loop = asyncio.get_running_loop()
        self._report: Callable[[set[str]], object] = lambda paths: loop.call_soon_threadsafe(
            on_save, paths
        )

    def is_set(self) -> bool:
        """watchfiles asks this to know when to stop."""
        return self.stopped.is_set() or not threading.main_thread().is_alive()

    def run(self) -> None:
        if self.stopped.wait(_QUIET_MS / 1000):  # imports come in bursts
            return
        from watchfiles import watch

        # With no watches left, or a folder gone, the check before each turn still reloads.
        with contextlib.suppress(OSError, RuntimeError):
            self._report(set())  # for saves from before the watch began
            options: dict[str, Any] = {"recursive": False, "watch_filter": None, "step": _QUIET_MS}
            for changes in watch(*self.folders, stop_event=self, **options):
                self._report({path for _, path in changes})
