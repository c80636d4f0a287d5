"""A graph that runs in this process."""

import contextlib
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.types import Command, StateSnapshot

from langstage_lsp.protocol.agents import AgentState, Checkpointer, Feature, Graph
from langstage_lsp.protocol.pipe import EMPTY, Question
from langstage_lsp.protocol.values import jsonable
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver
from langstage_lsp.worker.graph import memory
from langstage_lsp.worker.graph.inputs import Inputs, context_for
from langstage_lsp.worker.graph.memory import thread_config
from langstage_lsp.worker.graph.messages import user_message
from langstage_lsp.worker.graph.proposals import with_effects
from langstage_lsp.worker.graph.results import say_result
from langstage_lsp.worker.graph.savers import Saver
from langstage_lsp.worker.graph.steering import Steering
from langstage_lsp.worker.graph.subgraphs import has_breakpoints
from langstage_lsp.worker.graph.tracer import Tracer
from langstage_lsp.worker.graph.translator import MODES, Translator
from langstage_lsp.worker.questions import breakpoint_in
from langstage_lsp.worker.run import Run


class GraphAgent:
    def __init__(self, graph: Any, saver: Saver, configurable: dict[str, Any]) -> None:
        self.compiled = graph
        self.saver = saver
        self.external = not isinstance(saver, CompactSqliteSaver)
        self.configurable = configurable
        self.inputs = Inputs(graph)
        self.model_nodes: set[str] = set()
        self.checkpointer = Checkpointer(type(saver).__name__, durable=True)
        self.unsupported: list[Feature] = []
        context_for(graph, configurable)  # settings that do not fit should fail the load

    async def run(self, run: Run) -> list[Question]:
        graph_run = _GraphRun(self, run)
        try:
            return await graph_run.play()
        except BaseException:
            graph_run.translator.end_finished_calls()
            raise

    async def forget(self, thread: str) -> None:
        await self.saver.adelete_thread(thread)

    async def fork(self, thread: str, checkpoint: str | None, into: str) -> None:
        await memory.copy_thread(self.saver, thread, checkpoint, into)

    async def graph(self) -> Graph:
        from langstage_lsp.worker.graph.drawing import describe

        return describe(self.compiled)

    async def state(self, thread: str, checkpoint: str | None) -> AgentState:
        if checkpoint == EMPTY:
            return AgentState({}, [])
        snapshot = await self.compiled.aget_state(thread_config(thread, checkpoint))
        return AgentState(jsonable(snapshot.values), list(snapshot.next))


class _GraphRun:
    def __init__(self, agent: GraphAgent, run: Run) -> None:
        self._agent = agent
        self._run = run
        self._thread = run.request.memory.thread
        self._steering = Steering(agent.compiled, agent.inputs.history, agent.model_nodes, run)
        self._tracer = Tracer(run, agent.model_nodes, self._steering.offer)
        self.translator = Translator(run, self._tracer)

    async def play(self) -> list[Question]:
        agent, request, translator = self._agent, self._run.request, self.translator
        if request.answers is None:
            start = await memory.prepare(agent.compiled, agent.saver, agent.inputs, request.memory)
            messages = [*start.lead, *map(user_message, request.messages)]
            halted = await self._stream(agent.inputs.of(messages), start)
        else:
            checkpoint = await memory.latest_checkpoint(agent.saver, self._thread)
            self._run.begin(checkpoint, agent.external)
            halted = await self._stream(
                Command(resume=request.answers) if request.answers else None
            )
        while halted:
            messages = [*self._history(), *self._steering.take()]
            self._steering.announce()
            halted = await self._stream(Command(update=agent.inputs.of(messages)))
        # Any resume passes a breakpoint, so one in a parallel subgraph is asked about first.
        beside = translator.questions and has_breakpoints(agent.compiled)
        if (translator.at_breakpoint or beside) and (stop := breakpoint_in(await self._snapshot())):
            return [stop]
        if translator.questions:
            return await with_effects(agent.compiled, translator)
        say_result(translator, agent.inputs, resumed=request.answers is not None)
        return []

    async def _stream(self, input: Any, start: memory.Start | None = None) -> bool:
        """Streams until the graph ends, pauses or fails. True if it halted for steering."""
        agent, run, translator = self._agent, self._run, self.translator
        # Until a branch has a checkpoint of its own, the thread still ends on the abandoned one.
        branch = start.checkpoint if start and start.branches else None
        if start and not branch:
            run.begin(start.checkpoint, agent.external)
        stream = agent.compiled.astream(
            input,
            merge_configs(
                agent.compiled.config, self._config(branch), {"callbacks": [self._tracer]}
            ),
            context=context_for(agent.compiled, agent.configurable),
            stream_mode=MODES,
            subgraphs=True,
            durability="sync" if branch else None,
        )
        ended = False
        async with contextlib.aclosing(stream):
            async for namespace, mode, data in stream:
                if mode == "tasks" and not namespace:
                    if branch:
                        run.begin(branch, agent.external)
                        branch = None
                    # A step's tasks are announced once the last step is saved and any breakpoint
                    # is passed. They start only when the stream is read on.
                    starts = "input" in data
                    if ended and starts and self._should_halt(data["name"]):
                        return True
                    ended = not starts
                translator.feed(namespace, mode, data)
                if namespace and not translator.open_calls:
                    self._steering.announce()
        return False

    def _should_halt(self, node: str) -> bool:
        """A model refuses a history in which a message stands between a call and its result."""
        translator = self.translator
        return not translator.open_calls and self._steering.fits_before(node, translator.state)

    def _history(self) -> list[Any]:
        inputs = self._agent.inputs
        return list(self.translator.state[inputs.history]) if inputs.needs_history else []

    def _config(self, checkpoint: str | None = None) -> RunnableConfig:
        return thread_config(self._thread, checkpoint, self._agent.configurable)

    async def _snapshot(self) -> StateSnapshot:
        state: StateSnapshot = await self._agent.compiled.aget_state(self._config(), subgraphs=True)
        return state
