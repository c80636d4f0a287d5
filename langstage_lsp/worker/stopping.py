"""Really stops a cancelled run. Cancelling its task leaves its threads and processes going."""

import asyncio
import ctypes
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import Any

from langstage_lsp.processes import kill_descendants, kill_tree
from langstage_lsp.protocol.pipe import DEFIED, Restart

_THREADS = 256  # asyncio's own pool has six on two cores, and each sync tool holds one
_GRACE_SECONDS = 0.02
_POLL_SECONDS = 0.002
_DEFIANT_SECONDS = 1
_JOINS = ("join", "_wait_for_tstate_lock", "poll")  # where threading and multiprocessing wait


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

    def wrap(self, function: Callable[[], Any]) -> Callable[[], Any]:
        """For another thread. Work that is handed over after the stop is clean-up, and runs."""
        cleans_up = self.stopping

        def perform() -> Any:
            thread, token = threading.get_ident(), current_work.set(self)
            try:
                with self._lock:
                    self._threads.add(thread)
                if self.stopping and not cleans_up:
                    raise Stopped
                return function()
            except SystemExit as request:  # it would take every other conversation with it
                raise RuntimeError(f"the agent called sys.exit({request.code!r})") from request
            finally:
                with self._lock:
                    self._threads.discard(thread)
                    self.with_a_model.discard(thread)
                current_work.reset(token)

        return perform

    async def stop(self, alone: bool) -> Restart | None:
        """Stops all that it can, and says how soon the process should be replaced.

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
            beyond_reach = any(map(_waits_for_a_stranger, threads))
            for thread in threads:
                self._raise_in(thread)
        for child in self.children:
            if child.returncode is None:
                kill_tree(child.pid)
        # A child that has exited may have left a job behind, which ends with our process group.
        children = self.children or (alone and multiprocessing.active_children())
        if beyond_reach:
            return "now"
        return "when idle" if tasks or threads or children else None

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


def track_work(loop: asyncio.AbstractEventLoop, on_child: Callable[[int], None]) -> None:
    """Tells each run what it hands to any thread pool, and which processes it starts."""
    submit, start = ThreadPoolExecutor.submit, subprocess.Popen.__init__

    def submit_tracked(pool: ThreadPoolExecutor, fn: Any, /, *args: Any, **kwargs: Any) -> Any:
        if work := current_work.get():
            return submit(pool, work.wrap(lambda: fn(*args, **kwargs)))
        return submit(pool, fn, *args, **kwargs)

    def start_tracked(child: subprocess.Popen[Any], *args: Any, **kwargs: Any) -> None:
        start(child, *args, **kwargs)  # asyncio's subprocesses start here too
        on_child(child.pid)
        if work := current_work.get():
            work.children.append(child)

    ThreadPoolExecutor.submit = submit_tracked  # type: ignore[method-assign, assignment]
    subprocess.Popen.__init__ = start_tracked  # type: ignore[method-assign, assignment]
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))


def _waits_for_a_stranger(thread: int) -> bool:
    """For a thread or a process that was not tracked, and so would go on."""
    code = sys._current_frames()[thread].f_code
    return code.co_name in _JOINS or "system" in code.co_names
