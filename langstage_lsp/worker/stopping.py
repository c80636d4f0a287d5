"""Really stops a cancelled run. Cancelling its task leaves its threads and processes going."""

import asyncio
import ctypes
import os
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any

from langstage_lsp.processes import kill_descendants, kill_tree
from langstage_lsp.protocol.pipe import DEFIED

_THREADS = 256  # asyncio's own pool has six on two cores, and each sync tool holds one
_GRACE_SECONDS = 0.02
_POLL_SECONDS = 0.002
_DEFIANT_SECONDS = 1


class Stopped(BaseException):
    """Raised in a cancelled run's threads. `except Exception` lets it through."""


class Work:
    """The threads, tasks and child processes of one run.

    A thread that is `with_a_model` does no harm, and stops by itself when the model next speaks.
    """

    def __init__(self) -> None:
        self.stopping = False
        self.children: list[subprocess.Popen[Any]] = []
        self.with_a_model: set[int] = set()
        self._threads: set[int] = set()
        self._earlier_tasks = asyncio.all_tasks()
        self._lock = threading.Lock()

    def perform(self, function: Callable[..., Any], *args: Any) -> Any:
        thread = threading.get_ident()
        try:
            with self._lock:
                self._threads.add(thread)
            if self.stopping:
                raise Stopped
            return function(*args)
        except SystemExit as request:  # it would take every other conversation with it
            raise RuntimeError(f"the agent called sys.exit({request.code!r})") from request
        finally:
            with self._lock:
                self._threads.discard(thread)
                self.with_a_model.discard(thread)

    async def stop(self, alone: bool) -> bool:
        """Stops all that it can. True if that took force, or if only a restart stops the rest.

        Tasks say nothing of their run, so they count only if it was `alone` in the process.
        """
        own = {asyncio.current_task(), *self._earlier_tasks}
        deadline = time.monotonic() + _GRACE_SECONDS
        while True:
            tasks = alone and asyncio.all_tasks() - own
            if not (tasks or self._threads - self.with_a_model) or time.monotonic() > deadline:
                break
            await asyncio.sleep(_POLL_SECONDS)
        with self._lock:
            threads = self._threads - self.with_a_model
            for thread in threads:
                self._raise_in(thread)
        children = [child for child in self.children if child.returncode is None]
        for child in children:
            kill_tree(child.pid)
        return bool(tasks or threads or children)

    def _raise_in(self, thread: int) -> None:
        """A thread in a system call gets the exception as it wakes, and could still catch it."""

        def insist() -> None:
            if thread in self._threads:
                kill_descendants(os.getpid())
                os._exit(DEFIED)

        class Forced(Stopped):
            def __init__(self) -> None:  # runs in the thread, when it is raised or caught
                threading.Timer(_DEFIANT_SECONDS, insist).start()

        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Forced))


current_work: ContextVar[Work | None] = ContextVar("work", default=None)


class Threads(ThreadPoolExecutor):
    """The loop's default executor. It tells each run which threads are its own."""

    def __init__(self) -> None:
        super().__init__(_THREADS)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if work := current_work.get():
            return super().submit(work.perform, lambda: fn(*args, **kwargs))
        return super().submit(fn, *args, **kwargs)


def track_child_processes() -> None:
    """asyncio's subprocesses start through Popen too."""
    start = subprocess.Popen.__init__

    def start_tracked(child: subprocess.Popen[Any], *args: Any, **kwargs: Any) -> None:
        start(child, *args, **kwargs)
        if work := current_work.get():
            work.children.append(child)

    subprocess.Popen.__init__ = start_tracked  # type: ignore[method-assign, assignment]
