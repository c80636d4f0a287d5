"""An `ag_ui_langgraph.LangGraphAgent` that runs in this process."""

import contextlib
import uuid
from collections.abc import AsyncIterator
from typing import Any

from ag_ui.core import RunAgentInput
from langchain_core.messages import BaseMessage
from langchain_core.runnables.config import merge_configs
from langgraph.constants import END

from langstage_lsp.protocol.frames import Custom
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.values import jsonable
from langstage_lsp.worker.agui.events import Events
from langstage_lsp.worker.agui.history import Json, prompt
from langstage_lsp.worker.failures import AgentError
from langstage_lsp.worker.graph import memory
from langstage_lsp.worker.graph.agent import GraphAgent
from langstage_lsp.worker.graph.inputs import context_for
from langstage_lsp.worker.graph.memory import thread_config
from langstage_lsp.worker.graph.messages import identity
from langstage_lsp.worker.graph.proposals import with_effects
from langstage_lsp.worker.graph.savers import Saver
from langstage_lsp.worker.graph.tracer import Tracer
from langstage_lsp.worker.questions import breakpoint_in
from langstage_lsp.worker.run import Run

_STEPS = 10_000  # about what LangGraph itself allows


class HostedAgent(GraphAgent):
    """It runs through the adapter, subclass and all. Its memory is a local graph's."""

    def __init__(self, adapter: Any, saver: Saver, configurable: dict[str, Any]) -> None:
        own = (adapter.config or {}).get("configurable") or {}
        super().__init__(adapter.graph, saver, {**own, **configurable})
        self._adapter = adapter

    async def run(self, run: Run) -> list[Question]:
        config = thread_config(run.request.memory.thread, settings=self.configurable)
        lead = await self._begin(run)
        values = (await self.compiled.aget_state(config)).values
        history = [*(values.get("messages") or []), *lead]
        earlier = [{"id": identity(message), "role": "earlier"} for message in history]
        adapter, events = self._adapter.clone(), Events(run, earlier, values)
        adapter.config = {**self._adapter.config, "configurable": dict(self.configurable)}
        adapter.graph = graph = _Mended(self.compiled, run, lead, adapter.config)
        adapter.emit_raw_events = True
        async with contextlib.aclosing(adapter.run(_request(run))) as stream:
            async for event in stream:  # usage is counted as it happens
                events.feed(event.model_dump(by_alias=True, exclude={"usage"}))
        if not events.finished:
            raise graph.raised or AgentError(events.error or "The agent's events stopped short.")
        state = await self.compiled.aget_state(config, subgraphs=True)
        if stop := breakpoint_in(state):  # first, since any resume passes a breakpoint
            return [stop]
        tasks = [task for task in state.tasks if task.name in state.next or not task.result]
        if asked := [interrupt for task in tasks for interrupt in task.interrupts]:
            events.translator.feed((), "values", state.values)
            events.translator.feed((), "updates", {"__interrupt__": asked})
            return await with_effects(self.compiled, events.translator)
        return []

    async def _begin(self, run: Run) -> list[BaseMessage]:
        """Returns what goes before the user's message."""
        thread = run.request.memory.thread
        if run.request.answers is not None:
            run.begin(await memory.latest_checkpoint(self.saver, thread), self.external)
            return []
        start = await memory.prepare(self.compiled, self.saver, self.inputs, run.request.memory)
        if start.branches:  # the adapter runs only from a thread's end
            branch = thread_config(thread, start.checkpoint)
            await self.compiled.aupdate_state(branch, None, as_node=END)
        run.begin(start.checkpoint, self.external)
        return start.lead


class _Mended:
    """Stands between the adapter and its graph, to undo what the adapter breaks in a run."""

    def __init__(self, graph: Any, run: Run, lead: list[BaseMessage], config: Json) -> None:
        self.raised: Exception | None = None
        self._graph = graph
        self._run = run
        self._lead = lead
        self._config = config

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)

    async def astream_events(self, input: Any, config: Any, **options: Any) -> AsyncIterator[Any]:
        config = merge_configs(config, {"callbacks": [Tracer(self._run)]})
        # It puts LangChain's limit of 25 steps in place of the graph's.
        own = {"recursion_limit": _STEPS, **(self._graph.config or {}), **self._config}
        config["recursion_limit"] = own["recursion_limit"]
        if self._graph.context_schema:
            options["context"] = context_for(self._graph, options.get("context") or {})
        options |= {"stream_mode": ["custom"], "subgraphs": True}
        events = self._graph.astream_events(self._input(input), config, **options)
        try:
            async with contextlib.aclosing(events):
                async for event in events:
                    if event["event"] == "on_chain_stream" and not event["parent_ids"]:
                        self._run.emit(Custom(jsonable(event["data"]["chunk"][-1])))
                    else:
                        yield event
        except Exception as error:  # the adapter keeps only its text
            self.raised = error
            raise

    def _input(self, input: Any) -> Any:
        if self._run.request.answers == {}:  # past a breakpoint
            return None
        if not isinstance(input, dict):
            return input
        kept = {name: value for name, value in input.items() if name != "tools" or value}
        return {**kept, "messages": [*self._lead, *input.get("messages", [])]}


def _request(run: Run) -> RunAgentInput:
    """The adapter garbles several entries, so one holds LangGraph's own map of answers by id."""
    request, resume = run.request, None
    if request.answers is not None:
        id = next(iter(request.answers), "breakpoint")
        resume = [{"interruptId": id, "status": "resolved", "payload": request.answers}]
    return RunAgentInput.model_validate(
        {
            "threadId": request.memory.thread,
            "runId": str(uuid.uuid4()),
            "messages": [*map(prompt, request.messages)],
            "state": {},
            "tools": [],
            "context": [],
            "forwardedProps": {},
            "resume": resume,
        }
    )
