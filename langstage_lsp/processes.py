"""Ends a process together with all that it started."""

import contextlib
import os
import signal
import sys

import psutil


def kill_descendants(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                child.kill()


def kill_group(leader: int) -> None:
    """Also reaches the orphans of a leader that is already dead."""
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def kill_tree(pid: int) -> None:
    kill_descendants(pid)
    kill_group(pid)
    with contextlib.suppress(psutil.Error):
        psutil.Process(pid).kill()


class Children:
    """Processes that may outlive their parent. psutil notices when an id is used again."""

    def __init__(self) -> None:
        self._known: list[psutil.Process] = []

    def add(self, pid: int) -> None:
        self._known = list(filter(psutil.Process.is_running, self._known))
        with contextlib.suppress(psutil.Error):
            self._known.append(psutil.Process(pid))

    def kill(self) -> None:
        for child in filter(psutil.Process.is_running, self._known):
            kill_tree(child.pid)
