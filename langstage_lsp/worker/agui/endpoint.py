"""An agent behind an AG-UI endpoint."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncGenerator
from typing import Any

import httpx
from attrs import evolve
from langgraph_sdk.sse import SSEDecoder, aiter_lines_raw

from langstage_lsp.protocol.agents import AgentState, Checkpointer, Feature, Graph
from langstage_lsp.protocol.pipe import Memory, Question
from langstage_lsp.protocol.values import jsonable
from langstage_lsp.worker.agui import interrupts
from langstage_lsp.worker.agui.events import Events
from langstage_lsp.worker.agui.history import (
    Histories,
    History,
    Json,
    calls_in,
    prompt,
    tool_result,
)
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver
from langstage_lsp.worker.failures import AgentError
from langstage_lsp.worker.graph.messages import CUT_OFF
from langstage_lsp.worker.remote.http import Connection, Unheard, patience
from langstage_lsp.worker.run import Run

_SILENT_SECONDS = 300  # the protocol has no heartbeat, and a tool may take its time
_ENDING_SECONDS = 0.5
_EVENT_STREAM = "text/event-stream"


class EndpointAgent:
    """The protocol cannot rejoin or cancel a run. Stop hangs up, and no request is repeated."""

    def __init__(
        self, connection: Connection, saver: CompactSqliteSaver, configurable: dict[str, Any]
    ) -> None:
        self.checkpointer = Checkpointer("AG-UI history", durable=True)
        self.unsupported: list[Feature] = ["rewind", "graph"]
        self._connection = connection
        self._saver = saver
        self._histories = Histories(saver)
        self._props = {"config": {"configurable": configurable}} if configurable else {}
        connect = connection.client.timeout.connect
        self._timeout = httpx.Timeout(patience(_SILENT_SECONDS), connect=connect)

    async def run(self, run: Run) -> list[Question]:
        request, thread = run.request, run.request.memory.thread
        history, checkpoint = self._histories.load(thread, request.memory.checkpoint)
        if request.answers is None:
            before = _ready_for_message(history, request.memory)
            sent = evolve(before, messages=[*before.messages, *map(prompt, request.messages)])
            resume: Json | None = {}
        else:
            if not request.answers.keys() <= {asked["id"] for asked in history.interrupts}:
                raise AgentError("The endpoint is no longer waiting for this answer. Ask again.")
            before, sent = history, evolve(history, answers=history.answers | request.answers)
            resume = interrupts.resume(sent)
        if resume is None:
            self._histories.save(thread, sent)
            run.begin(checkpoint, external=False)
            return interrupts.questions(sent)
        self._histories.save(thread, evolve(before, settled=False))
        run.begin(checkpoint, external=False)
        try:
            with self._connection.explained():
                return interrupts.questions(await self._converse(run, sent, resume))
        except Unheard:
            self._histories.save(thread, before)
            raise

    async def forget(self, thread: str) -> None:
        self._saver.delete_thread(thread)

    async def fork(self, thread: str, checkpoint: str | None, into: str) -> None:
        raise AgentError("An AG-UI endpoint cannot copy a conversation.")

    async def graph(self) -> Graph:
        raise AgentError("An AG-UI endpoint does not describe its graph.")

    async def state(self, thread: str, checkpoint: str | None) -> AgentState:
        history, _ = self._histories.load(thread, checkpoint)
        state = history.state if isinstance(history.state, dict) else {"state": history.state}
        return AgentState(jsonable({"messages": history.messages, **state}), [])

    async def _converse(self, run: Run, sent: History, resume: Json) -> History:
        thread, events = run.request.memory.thread, Events(run, sent.messages, sent.state)
        heard = False
        try:
            async with contextlib.aclosing(self._post(self._request(sent, resume))) as stream:
                async for event in stream:
                    events.feed(event)
                    first, heard = not heard, True
                    if events.finished or events.error:
                        await _let_end(stream)
                        break
                    if first or event["type"] == "TOOL_CALL_RESULT":  # for a crash to keep
                        self._histories.save(thread, _after(sent, events))
        finally:
            if heard:
                self._histories.save(thread, _after(sent, events))
        if events.error:
            raise self._connection.error(f"reports: {events.error}")
        if not events.finished:
            raise self._connection.error("cut the stream short: it ended before the run finished.")
        return _after(sent, events)

    def _request(self, history: History, resume: Json) -> Json:
        state = history.state
        if history.server_keeps_state:  # it would add all of it again, and wipe only `tools`
            state = {"tools": state["tools"]} if state.get("tools") else {}
        return {
            "threadId": history.thread,
            "runId": str(uuid.uuid4()),
            "messages": history.messages,
            "state": state,
            "tools": [],
            "context": [],
            **resume,
            "forwardedProps": {**self._props, **resume.get("forwardedProps", {})},
        }

    async def _post(self, body: Json) -> AsyncGenerator[Json, None]:
        connection, client = self._connection, self._connection.client
        request = client.build_request(
            "POST",
            connection.address,
            json=jsonable(body),
            headers={"Accept": _EVENT_STREAM},
            timeout=self._timeout,
        )
        async with asyncio.timeout(connection.patience):
            response = await client.send(request, stream=True)
        async with contextlib.aclosing(response):
            if response.is_error:
                await response.aread()
                response.raise_for_status()
            if _EVENT_STREAM not in (kind := response.headers.get("content-type", "nothing")):
                raise connection.error(
                    f"answered with {kind}, not AG-UI events. Check its address."
                )
            decoder = SSEDecoder()
            async for line in aiter_lines_raw(response):
                if (part := decoder.decode(bytes(line))) and part.data is not None:
                    yield part.data


async def _let_end(stream: AsyncGenerator[Json, None]) -> None:
    """To hang up would cost the connection, and could cancel what the server does after a run."""
    with contextlib.suppress(TimeoutError, httpx.HTTPError, ValueError):
        async with asyncio.timeout(_ENDING_SECONDS):
            async for _ in stream:
                pass


def _ready_for_message(history: History, memory: Memory) -> History:
    """A run cannot be undone on an endpoint, and an old approval in it could fire again. So
    after one that stopped halfway, the conversation goes on in a new thread.
    """
    calls = calls_in(history.messages)
    if history.settled and not (history.interrupts or calls) and memory.checkpoint is None:
        return history
    results = [tool_result(call, memory.unfinished or CUT_OFF, failed=True) for call in calls]
    return History(str(uuid.uuid4()), [*history.messages, *results], history.state)


def _after(sent: History, events: Events) -> History:
    state, keeps = events.state, sent.server_keeps_state
    # Only LangGraph's adapter has the messages in its state. Until the end, that is partial.
    if isinstance(state, dict) and "messages" in state:
        own = {name: value for name, value in state.items() if name != "messages"}
        state, keeps = own if events.finished else sent.state, True
    asked = events.interrupts if events.finished else []
    return History(sent.thread, events.messages(), state, keeps, asked, settled=events.finished)
