"""A graph that runs on a LangGraph Server."""

import asyncio
import contextlib
import sys
from typing import Any, Self

from langgraph.pregel.remote import RemoteException, RemoteGraph
from langgraph.types import Command
from langgraph_sdk.client import LangGraphClient
from langgraph_sdk.errors import NotFoundError

from langstage_lsp.protocol.agents import AgentState, Checkpointer, Feature, Graph
from langstage_lsp.protocol.pipe import EMPTY, Question, Source
from langstage_lsp.protocol.values import jsonable
from langstage_lsp.worker.failures import AgentError
from langstage_lsp.worker.graph.inputs import Inputs
from langstage_lsp.worker.graph.memory import thread_config
from langstage_lsp.worker.graph.messages import CUT_OFF, unanswered_calls, user_message
from langstage_lsp.worker.graph.results import say_result
from langstage_lsp.worker.graph.translator import MODES
from langstage_lsp.worker.questions import breakpoint_in, question
from langstage_lsp.worker.remote import assistant
from langstage_lsp.worker.remote.http import Connection
from langstage_lsp.worker.remote.stream import JsonTranslator
from langstage_lsp.worker.remote.threads import Threads, checkpoint_of, waiting
from langstage_lsp.worker.run import Run

_TITLE = "The LangGraph Server"
_STOP_SECONDS = 1  # after 1.5, the front would end this process and its other turns


class ServerAgent:
    """Contacts the server only when it is needed, so one that was down is simply tried again."""

    def __init__(
        self,
        remote: RemoteGraph,
        connection: Connection,
        configurable: dict[str, Any],
        cleanup: contextlib.AsyncExitStack,
    ) -> None:
        assert remote.client
        self.checkpointer = Checkpointer("LangGraph Server", durable=True)
        self.unsupported: list[Feature] = []
        self.remote = remote
        self.client = remote.client
        self.connection = connection
        self.configurable = configurable
        self.threads = Threads(self.client, connection.patience)
        self._inputs: Inputs | None = None
        self._runs: dict[str, _ServerRun] = {}  # by thread: those going, or still being stopped
        cleanup.push_async_callback(self._stop_all)

    @classmethod
    def at(
        cls, source: Source, configurable: dict[str, Any], cleanup: contextlib.AsyncExitStack
    ) -> Self:
        """The SDK's own `get_client` would send LANGSMITH_API_KEY to any address."""
        connection = Connection.to(source.target, "`agent.url`", _TITLE)
        remote = RemoteGraph(source.graph or "", client=LangGraphClient(connection.client))
        return cls(remote, connection, configurable, cleanup)

    @classmethod
    def of(
        cls, remote: RemoteGraph, configurable: dict[str, Any], cleanup: contextlib.AsyncExitStack
    ) -> Self:
        if remote.client is None:
            raise AgentError("This RemoteGraph has no async client. Give it a `url` or a `client`.")
        return cls(remote, Connection(remote.client.http.client, _TITLE), configurable, cleanup)

    async def run(self, run: Run) -> list[Question]:
        thread = run.request.memory.thread
        if (earlier := self._runs.get(thread)) and earlier.stopping:
            await asyncio.wait([earlier.stopping])  # or it could stop this run too
        going = self._runs[thread] = _ServerRun(self, run)
        try:
            with self.connection.explained():
                return await going.play()
        except BaseException:
            await going.stop()
            raise
        finally:
            if not going.stopping or going.stopping.done():
                del self._runs[thread]

    async def forget(self, thread: str) -> None:
        with self.connection.explained():
            await self.threads.erase(thread)

    async def fork(self, thread: str, checkpoint: str | None, into: str) -> None:
        with self.connection.explained():
            await self.threads.copy(thread, into)

    async def graph(self) -> Graph:
        with self.connection.explained():
            return assistant.describe(await self.client.assistants.get_graph(await self._name()))

    async def state(self, thread: str, checkpoint: str | None) -> AgentState:
        with self.connection.explained(), contextlib.suppress(NotFoundError):
            if checkpoint != EMPTY:
                state = await self.threads.state(await self.threads.find(thread), checkpoint)
                return AgentState(jsonable(state["values"]), list(map(str, state["next"])))
        return AgentState({}, [])

    async def inputs(self) -> Inputs:
        self._inputs = self._inputs or await assistant.inputs_of(self.client, await self._name())
        return self._inputs

    async def _name(self) -> str:
        remote = self.remote
        remote.assistant_id = remote.assistant_id or await assistant.only_graph(self.client)
        return remote.assistant_id

    async def _stop_all(self) -> None:
        await asyncio.gather(*(going.stop() for going in self._runs.values()))


class _ServerRun:
    def __init__(self, agent: ServerAgent, run: Run) -> None:
        self._agent = agent
        self._run = run
        self._translator = JsonTranslator(run)
        self._thread = ""
        self._id: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._streaming: asyncio.Task[None] | None = None
        self.stopping: asyncio.Task[None] | None = None
        self._over = False

    async def play(self) -> list[Question]:
        inputs = await self._agent.inputs()
        input, state = await (
            self._message(inputs) if self._run.request.answers is None else self._answers()
        )
        self._run.begin(checkpoint_of(state), external=True)
        # Stop must learn the run's id before it hangs up, or the run would go on unseen.
        self._streaming = asyncio.create_task(self._stream(input))
        await asyncio.shield(self._streaming)
        return await self._ending(inputs)

    async def stop(self) -> None:
        """Cancels the run on the server, and goes on trying if that takes longer than Stop may."""
        if self._streaming and not self._over:
            self._over = True
            self.stopping = asyncio.create_task(self._cancel(self._streaming))
        if self.stopping:
            await asyncio.wait([self.stopping], timeout=_STOP_SECONDS)

    async def _message(self, inputs: Inputs) -> tuple[Any, Any]:
        request = self._run.request
        self._thread, state = await self._agent.threads.prepare(request.memory)
        history = (state["values"] or {}).get(inputs.history) if inputs.history else None
        text = {"content": request.memory.unfinished or CUT_OFF}
        lead = [result.model_copy(update=text) for result in unanswered_calls(history or [])]
        return inputs.of([*lead, *map(user_message, request.messages)]), state

    async def _answers(self) -> tuple[Any, Any]:
        threads, answers = self._agent.threads, self._run.request.answers
        self._thread = await threads.open(self._run.request.memory.thread)
        state = await threads.state(self._thread)
        if not (answers.keys() <= waiting(state).keys() if answers else state["next"]):
            raise self._agent.connection.error(
                "is no longer waiting for this answer, so it was not sent. Ask again."
            )
        return Command(resume=answers) if answers else None, state

    async def _stream(self, input: Any) -> None:
        """The SDK sends the input once, and after a dropped connection only rejoins the run."""
        agent = self._agent
        parts: Any = agent.remote.astream(
            input,
            thread_config(self._thread, settings=agent.configurable),
            stream_mode=[*MODES],  # type: ignore[list-item]
            subgraphs=True,
            stream_resumable=True,
            on_disconnect="continue",
            on_run_created=lambda created: self._id.set_result(created["run_id"]),
        )
        try:
            async with contextlib.aclosing(parts):
                async for namespace, mode, data in parts:
                    if not self._over:
                        self._translator.feed(namespace, mode, data)
        except RemoteException as raised:
            self._over = True
            raise agent.connection.error(f"reports: {_reported(raised.args[0])}") from None

    async def _ending(self, inputs: Inputs) -> list[Question]:
        """A stream that ends says nothing of its run, so the server is asked."""
        agent, translator = self._agent, self._translator
        status = None
        if self._id.done():
            status = (await agent.client.runs.get(self._thread, self._id.result()))["status"]
        if status != "success" and not (status == "interrupted" and translator.questions):
            endings = {"interrupted": "was cancelled", "error": "failed", "timeout": "timed out"}
            how = endings.get(status or "", "had not finished")
            raise agent.connection.error(f"cut the stream short: the run {how}.")
        self._over = True
        state = await agent.threads.state(self._thread)
        if inputs.history:  # whatever a gap in the stream left out
            known = [m for m in state["values"].get(inputs.history) or [] if _has_id(m)]
            translator.feed((), "updates", {"": {inputs.history: known}})
        if stop := breakpoint_in(state):  # first, since any resume passes a breakpoint
            return [stop]
        asked = {key: question(key, one["value"]) for key, one in waiting(state).items()}
        if questions := asked | translator.questions:  # only the stream has response schemas
            return [*questions.values()]
        say_result(translator, inputs, resumed=self._run.request.answers is not None)
        return []

    async def _cancel(self, streaming: asyncio.Task[None]) -> None:
        agent = self._agent
        either: list[asyncio.Future[Any]] = [self._id, streaming]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        streaming.cancel()
        try:
            with agent.connection.explained():
                if self._id.done():
                    await agent.threads.cancel(self._thread, self._id.result())
                else:
                    await agent.threads.cancel_all(self._thread)
        except AgentError as error:
            print(f"The run may still be going. {error}", file=sys.stderr)
        await asyncio.gather(streaming, return_exceptions=True)


def _has_id(message: Any) -> bool:
    return isinstance(message, dict) and bool(message.get("id"))


def _reported(error: Any) -> str:
    parts = [error.get("error"), error.get("message")] if isinstance(error, dict) else [error]
    return ": ".join(str(part) for part in parts if part)
