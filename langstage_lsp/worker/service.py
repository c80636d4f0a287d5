"""Answers the front: loads the agent, and starts, steers and stops its runs."""

import asyncio
import contextlib
from typing import Any

from langstage_lsp.events import background
from langstage_lsp.protocol import pipe
from langstage_lsp.protocol.calls import Calls, Method
from langstage_lsp.protocol.codec import unstructure
from langstage_lsp.worker import front
from langstage_lsp.worker.agent import Agent
from langstage_lsp.worker.approvals import Approvals, current_approvals
from langstage_lsp.worker.channel import Channel
from langstage_lsp.worker.failures import load_failure, run_error
from langstage_lsp.worker.imports import OwnFiles
from langstage_lsp.worker.opening import open_agent
from langstage_lsp.worker.run import Run
from langstage_lsp.worker.stopping import current_work, track_work


class Service:
    def __init__(self, channel: Channel, loop: asyncio.AbstractEventLoop) -> None:
        self._channel = channel
        self._loop = loop
        self._closed = loop.create_future()
        self._cleanup = contextlib.AsyncExitStack()
        self._runs: dict[int, tuple[Run, asyncio.Task[list[pipe.Question]]]] = {}
        methods = {name: self._method(name) for name in ("forget", "fork", "graph", "state")}
        self._calls = Calls(channel.send, methods)
        front.connect(self._calls, loop)
        track_work(loop, on_child=lambda pid: channel.send(pipe.Spawned(pid)))

    def load(self, load: pipe.Load) -> None:
        """Runs outside the loop, since a module may call `asyncio.run` as it is imported."""
        self._channel.listen(self._loop, self._receive)
        front.load = load
        own_files = OwnFiles(self._channel.send)
        try:
            self._agent: Agent = open_agent(load, own_files, self._loop, self._cleanup)
        except BaseException as error:
            self._channel.send(pipe.Loaded(error=load_failure(error, own_files.paths)))
        else:
            self._channel.send(
                pipe.Loaded(self._agent.checkpointer, self._agent.unsupported or None)
            )

    async def serve(self) -> None:
        async with self._cleanup:
            await self._closed

    def _method(self, name: str) -> Method:
        async def call(**params: Any) -> Any:
            return unstructure(await getattr(self._agent, name)(**params))

        return call

    def _receive(self, message: pipe.ToWorker | None) -> None:
        match message:
            case pipe.Run():
                self._start(Run(message, self._channel.send))
            case pipe.Interject() if message.run in self._runs:
                self._runs[message.run][0].steering.append(message.content)
            case pipe.Stop() if message.run in self._runs:
                run, task = self._runs[message.run]
                run.work.stopping = True
                task.cancel()
            case pipe.Call() | pipe.Reply():
                self._calls.receive(message)
            case None:
                for run, _ in self._runs.values():
                    run.work.stopping = True
                self._closed.set_result(None)

    def _start(self, run: Run) -> None:
        async def work() -> list[pipe.Question]:
            current_work.set(run.work)
            current_approvals.set(Approvals(run.request.verdicts))
            return await self._agent.run(run)

        task = asyncio.create_task(work())
        self._runs[run.request.run] = run, task
        background(self._report(run, task))

    async def _report(self, run: Run, task: asyncio.Task[list[pipe.Question]]) -> None:
        number, questions, error = run.request.run, [], None
        try:
            questions = await task
        except BaseException as raised:
            error = run_error(raised)
        stopped = run.work.stopping and error is not None
        # A failed step's other tools are still going too, though their calls are being closed.
        run.work.stopping = error is not None
        restart = await run.work.stop(alone=len(self._runs) == 1) if error else None
        del self._runs[number]
        self._channel.send(
            pipe.Done(number, run.take_frames(), questions, run.usage, error, stopped, restart)
        )
