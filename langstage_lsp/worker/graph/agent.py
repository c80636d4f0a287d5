"""A graph that runs in this process."""

import contextlib
from typing import Any

from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import merge_configs
from langgraph.types import Command, StateSnapshot

from langstage_lsp.protocol.frames import Steer
from langstage_lsp.protocol.params import AgentState, Checkpointer, Feature, Graph
from langstage_lsp.protocol.pipe import EMPTY, Question
from langstage_lsp.protocol.values import jsonable
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver
from langstage_lsp.worker.graph import memory
from langstage_lsp.worker.graph.inputs import Inputs, context_for, reply_in
from langstage_lsp.worker.graph.memory import thread_config
from langstage_lsp.worker.graph.messages import user_message
from langstage_lsp.worker.graph.proposals import with_effects
from langstage_lsp.worker.graph.savers import Saver
from langstage_lsp.worker.graph.tracer import Tracer
from langstage_lsp.worker.graph.translator import AFTER_HOOKS, MODES, Translator
from langstage_lsp.worker.questions import breakpoint_question
from langstage_lsp.worker.run import Run


class GraphAgent:
    def __init__(self, graph: Any, saver: Saver, configurable: dict[str, Any]) -> None:
        self.compiled = graph
        self.saver = saver
        self.configurable = configurable
        self.inputs = Inputs(graph)
        self.checkpointer = Checkpointer(type(saver).__name__, durable=True)
        self.unsupported: list[Feature] = []
        context_for(graph, configurable)  # settings that do not fit should fail the load

    async def run(self, run: Run) -> list[Question]:
        return await _GraphRun(self, run).play()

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
        self._tracer = Tracer(run)
        self._translator = Translator(run, self._tracer)
        self._external = not isinstance(agent.saver, CompactSqliteSaver)

    async def play(self) -> list[Question]:
        agent, request, translator = self._agent, self._run.request, self._translator
        if request.answers is None:
            start = await memory.prepare(agent.compiled, agent.saver, agent.inputs, request.memory)
            messages = [*start.lead, *map(user_message, request.messages)]
            halted = await self._stream(agent.inputs.of(messages), start)
        else:
            self._run.begin(
                await memory.latest_checkpoint(agent.saver, self._thread), self._external
            )
            halted = await self._stream(
                Command(resume=request.answers) if request.answers else None
            )
        await self._steer_while(halted)
        if translator.questions:
            return await with_effects(agent.compiled, translator)
        if translator.at_breakpoint and (nodes := next_nodes(await self._snapshot())):
            return [breakpoint_question(nodes)]
        if not (agent.inputs.history or translator.spoke) and translator.last_update:
            node, update = translator.last_update
            translator.say(reply_in(update), node)
        return []

    async def _steer_while(self, halted: bool) -> None:
        """The graph has halted between two steps, so that the user's text can be added."""
        run, inputs, translator = self._run, self._agent.inputs, self._translator
        replies = None
        while halted:
            texts, run.steering, replies = run.steering, [], translator.replies
            for text in texts:
                run.emit(Steer(text))
            messages = [*self._history(), *map(user_message, texts)]
            halted = await self._stream(Command(update=inputs.of(messages)))
        if replies == translator.replies and not (translator.questions or translator.at_breakpoint):
            # No model ran after the text was added, so start the graph again to answer it.
            await self._steer_while(await self._stream(inputs.of(self._history())))

    async def _stream(self, input: Any, start: memory.Start | None = None) -> bool:
        """Streams until the graph ends, pauses or fails. True if it halted for steering."""
        agent, run, translator = self._agent, self._run, self._translator
        # Until a branch has a checkpoint of its own, the thread still ends on the abandoned one.
        branch = start.checkpoint if start and start.branches else None
        if start and not branch:
            run.begin(start.checkpoint, self._external)
        parts = agent.compiled.astream(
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
        async with contextlib.aclosing(parts):
            async for namespace, mode, data in parts:
                if mode == "tasks" and not namespace:
                    if branch:
                        run.begin(branch, self._external)
                        branch = None
                    # A step's tasks are announced once the last step is saved and any breakpoint
                    # is passed. They start only when the stream is read on.
                    starts = "input" in data
                    if ended and starts and self._should_steer(data):
                        return True
                    ended = not starts
                translator.feed(namespace, mode, data)
        return False

    def _should_steer(self, task: Any) -> bool:
        if not (self._run.steering and self._agent.inputs.history):
            return False
        if task["name"] not in self._agent.compiled.nodes:  # a node's own @task, in mid-step
            return False
        # A model refuses a message between a call and its result, and an after-hook ignores it.
        return not self._translator.open_calls and not task["name"].endswith(AFTER_HOOKS)

    def _history(self) -> list[Any]:
        inputs = self._agent.inputs
        return list(self._translator.state[inputs.history]) if inputs.needs_history else []

    def _config(self, checkpoint: str | None = None) -> RunnableConfig:
        return thread_config(self._thread, checkpoint, self._agent.configurable)

    async def _snapshot(self) -> StateSnapshot:
        state: StateSnapshot = await self._agent.compiled.aget_state(self._config(), subgraphs=True)
        return state


def next_nodes(state: StateSnapshot) -> list[str]:
    """The innermost nodes that would run next, since a breakpoint may be in a subgraph."""
    nodes = []
    for task in state.tasks:
        inner = next_nodes(task.state) if isinstance(task.state, StateSnapshot) else []
        nodes += inner or ([task.name] if task.name in state.next else [])
    return list(dict.fromkeys(nodes))
