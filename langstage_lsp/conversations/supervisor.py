"""Keeps one agent loaded: starts it, reloads it when it changes, and restarts it when it dies."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from langstage_lsp.config.settings import Overrides, Settings
from langstage_lsp.conversations.plan import identity, read_plan
from langstage_lsp.conversations.sources import Sources, digest_on_disk
from langstage_lsp.conversations.spawn import Process
from langstage_lsp.conversations.worker import Worker
from langstage_lsp.events import Signal, background
from langstage_lsp.protocol.agents import Failure, Status
from langstage_lsp.protocol.calls import Method
from langstage_lsp.protocol.pipe import Load
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.records import Fingerprint
from langstage_lsp.workspace.tree import Tree

_LOAD_SECONDS = 120
_CRASH_LOOP = 3  # deaths in a row, each with no turn running and within _STABLE_SECONDS
_STABLE_SECONDS = 60


class AgentFailed(Refusal):
    def __init__(self, failure: Failure) -> None:
        super().__init__("agentFailed", failure.message)
        self.failure = failure


class Supervisor:
    """Runs no workspace code before `start`, or before something asks for the agent.

    `methods` are what the worker may call. A `temporary` agent keeps nothing and is not watched.
    """

    def __init__(self, overrides: Overrides, spare: Process | None, temporary: bool) -> None:
        self.status = Status("unconfigured")
        self.status_changed = Signal[[Status]]()
        self.methods: dict[str, Method] = {}
        self._overrides = overrides
        self._spare = background(_process(spare)) if spare else None
        self._temporary = temporary
        self._sources = Sources(None if temporary else self._saved)
        self._plan = read_plan(overrides, temporary)
        self._worker: Worker | None = None
        self._workers: set[Worker] = set()
        self._serving: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._started = False
        self._closing = False
        self._crashes = 0

    @property
    def settings(self) -> Settings | None:
        return self._plan.settings

    @property
    def workspace(self) -> Path:
        return self._plan.workspace

    @property
    def home(self) -> Path:
        """The folder of the configuration files."""
        return self.settings.home if self.settings else self.workspace

    @property
    def label(self) -> str | None:
        return self._plan.load.source.label if self._plan.load else None

    @property
    def tree(self) -> Tree:
        return Tree(self.workspace, self.settings.project.env_file if self.settings else None)

    @property
    def source_files(self) -> set[str]:
        """What the agent is made of: its modules, its configuration and its env file."""
        return {*self._plan.files, *(path for worker in self._workers for path in worker.files)}

    def start(self) -> None:
        if not self._started:
            self._reload()

    def configure(self, overrides: Overrides) -> None:
        """Running turns finish on the agent that they began with."""
        self._overrides = overrides
        if self._read_settings() and self._started:
            self._reload()

    async def restart(self) -> None:
        self._crashes = 0
        self._reload()
        await self._settled.wait()

    @contextlib.asynccontextmanager
    async def use(self) -> AsyncIterator[Worker]:
        """Waits for the loaded agent, and keeps it from being replaced meanwhile."""
        worker = await self._ready()
        worker.turns += 1
        try:
            yield worker
        finally:
            worker.turns -= 1
            if not worker.turns and worker is not self._worker:
                worker.close()
            elif not worker.turns and worker.outdated:
                self._reload()

    def fingerprint(self, worker: Worker) -> Fingerprint:
        return Fingerprint(identity(worker.load), dict(worker.files))

    def differs(self, asker: Fingerprint, worker: Worker | None = None) -> bool:
        """Whether a resume would run other code, or with other settings, than those that asked."""
        load, loaded = (worker.load, worker.files) if worker else (self._plan.load, {})
        return (
            load is None
            or identity(load) != asker.settings
            or any(loaded.get(path, known) != known for path, known in asker.files.items())
            or self._sources.changed(asker.files)
        )

    def refresh(self) -> None:
        """Takes up a save that the watcher has not reported yet."""
        worker = self._worker
        if self._sources.changed(self._plan.files):
            if self._read_settings() and self._started:
                self._outdate()
        elif worker and not worker.outdated and self._sources.changed(worker.files):
            self._outdate()

    def release_spare(self) -> None:
        """For a client that may never ask for the agent."""
        if spare := self._spare:
            self._spare = None
            spare.add_done_callback(lambda _: spare.result().release())

    def wind_down(self) -> None:
        """From now on the agent is not started again."""
        self._closing = True

    async def close(self) -> None:
        self.wind_down()
        self._retire()
        self._sources.close()
        if self._spare:
            spare = await self._spare
            spare.release()
            await spare.exited
        for worker in self._workers:
            worker.close()
        await asyncio.gather(*(worker.ended for worker in self._workers))

    async def _ready(self) -> Worker:
        self.start()
        self.refresh()
        # What failed the load, such as a missing package or a database, may be there by now.
        failed = self._plan.load and self.status.state == "failed"
        if failed or (self._worker and not self._worker.alive):
            self._reload()
        while True:
            await self._settled.wait()
            if self.status.error:
                raise AgentFailed(self.status.error)
            if self._worker and self.status.state == "ready":
                return self._worker

    def _read_settings(self) -> bool:
        """False if they name the same agent as before."""
        before = self._plan
        self._plan = read_plan(self._overrides, self._temporary, before)
        return self._plan.load is None or self._plan.load != before.load

    def _saved(self, paths: set[str]) -> None:
        # A new module may be the one whose absence failed the load.
        known = self._worker.files if self._worker else {}
        new_module = any(path.endswith(".py") and path not in known for path in paths)
        if new_module and self._plan.load and self.status.state == "failed":
            self._reload()
        else:
            self.refresh()

    def _outdate(self) -> None:
        if self._worker and self._worker.turns:
            self._worker.outdated = True
        else:
            self._crashes = 0
            self._reload()

    def _reload(self) -> None:
        self._started = True
        self._retire()
        if self._closing:
            self._announce(Status("failed", self.label, error=Failure("The server is stopping.")))
            return
        self._read_settings()
        self._sources.watch(self._plan.files)
        if self._plan.load:
            self._announce(Status("loading", self.label))
            self._serving = background(self._serve(self._plan.load))
        else:
            self._announce(self._plan.otherwise)

    def _retire(self) -> None:
        if self._serving:
            self._serving.cancel()
        worker, self._worker = self._worker, None
        if worker and not worker.turns:
            worker.close()

    async def _serve(self, load: Load) -> None:
        """The life of one worker. If this is cancelled early, the next gets its process."""
        self._spare = self._spare or background(_process(None))
        # A worker on its way out may hold a port or a lock that the agent takes at import.
        await asyncio.wait([self._spare, *(w.ended for w in self._workers if not w.turns)])
        process, self._spare = self._spare.result(), None
        worker = self._adopt(process, load)
        self._announce(await _load_status(worker))
        if not worker.loaded.done() or worker.loaded.result().error:
            return
        since = time.monotonic()
        await asyncio.wait([process.exited])
        unprovoked = not worker.turns and time.monotonic() - since < _STABLE_SECONDS
        self._crashes = self._crashes + 1 if unprovoked else 0
        if self._crashes >= _CRASH_LOOP:
            delay = min(2 ** (self._crashes - _CRASH_LOOP + 1), _STABLE_SECONDS)
            why = await asyncio.shield(worker.ended)
            message = f"{why} It has crashed {self._crashes} times in a row: next try in {delay} s."
            self._announce(Status("failed", self.label, error=Failure(message)))
            await asyncio.sleep(delay)
        self._reload()

    def _adopt(self, process: Process, load: Load) -> Worker:
        worker = self._worker = Worker(process, load, self.methods)
        # An agent that loads its own .env should be reloaded for it too.
        env_file = load.env_file or str(Path(load.workspace, ".env"))
        worker.files[env_file] = digest_on_disk(env_file)
        worker.imported.connect(lambda: self._sources.watch([*self._plan.files, *worker.files]))
        self._workers.add(worker)
        worker.ended.add_done_callback(lambda _: self._workers.discard(worker))
        return worker

    def _announce(self, status: Status) -> None:
        (self._settled.clear if status.state == "loading" else self._settled.set)()
        if status != self.status:
            self.status = status
            self.status_changed.emit(status)


async def _process(started: Process | None) -> Process:
    return started or await Process.start()


async def _load_status(worker: Worker) -> Status:
    label = worker.load.source.label
    why = f"The agent did not load within {_LOAD_SECONDS} s."
    either: list[asyncio.Future[Any]] = [worker.loaded, worker.ended]
    await asyncio.wait(either, timeout=_LOAD_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    if not worker.loaded.done():
        worker.kill(why)
        return Status("failed", label, error=Failure(await asyncio.shield(worker.ended)))
    loaded = worker.loaded.result()
    if loaded.error:
        return Status("failed", label, error=loaded.error)
    return Status("ready", label, loaded.checkpointer, unsupported=loaded.unsupported)
