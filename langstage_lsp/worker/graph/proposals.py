"""Works out what each pending action would do, from the tool that would really run it."""

import asyncio
import contextlib
import inspect
from typing import Any

from attrs import evolve

from langstage_lsp.protocol.frames import ActionRequest
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.worker.approvals import Preview, Previewer, current_approvals
from langstage_lsp.worker.graph import messages
from langstage_lsp.worker.graph.translator import Namespace, Translator


async def with_effects(graph: Any, stream: Translator) -> list[Question]:
    """The questions that paused the run, with a diff on each action that changes a file."""
    return [
        await asyncio.to_thread(_with_effects, question, graph, stream)
        if question.frame.action_requests
        else question
        for question in stream.questions.values()
    ]


def _with_effects(question: Question, graph: Any, stream: Translator) -> Question:
    requests = question.frame.action_requests
    previews = [_preview(request, question.key, graph, stream) for request in requests]
    if not any(previews):
        return question
    shown = [evolve(r, diff=p.diff if p else None) for r, p in zip(requests, previews, strict=True)]
    frame = evolve(question.frame, action_requests=shown)
    return evolve(question, frame=frame, effects=[p.effect if p else None for p in previews])


def _preview(request: ActionRequest, key: str, root: Any, stream: Translator) -> Preview | None:
    approvals = current_approvals.get()
    if approvals and (asked := approvals.preview(key, request.action, request.args)):
        return asked
    # The agent's own gate asked. A call or a graph that is not as expected just has no diff.
    with contextlib.suppress(Exception):
        namespace = stream.paused_in[key]
        tool = _tool(_graph_at(root, namespace, stream), request.action)
        if isinstance(tool, Previewer):
            return tool.preview_call(request.action, request.args)
        if tool.func.__module__ == "deepagents.middleware.filesystem":
            from langstage_lsp.worker.graph.deep_files import preview

            backend = _enclosed(tool.func, "self").backend
            return preview(backend, request.action, request.args, stream.states.get(namespace))
    return None


def _graph_at(graph: Any, namespace: Namespace, stream: Translator) -> Any:
    for depth, task in enumerate(namespace):
        if call := _delegation(namespace[: depth + 1], stream):
            subagents = _enclosed(_tool(graph, call["name"]).func, "subagent_graphs")
            graph = subagents[call["args"]["subagent_type"]]
        else:
            (graph,) = graph.nodes[task.partition(":")[0]].subgraphs
    return graph


def _delegation(namespace: Namespace, stream: Translator) -> Any:
    """The tool call, made by the graph around it, that runs the graph at `namespace`."""
    id, around = stream.call_around(namespace), stream.call_around(namespace[:-1])
    if id == around:
        return None
    history = (item for items in messages.lists_in(stream.states[namespace[:-1]]) for item in items)
    calls = [call for item in history for call in getattr(item, "tool_calls", ())]
    return [call for call in calls if call["id"] == id][-1]


def _tool(graph: Any, name: str) -> Any:
    offered = (getattr(node.bound, "tools_by_name", {}) for node in graph.nodes.values())
    (tool,) = {id(tools[name]): tools[name] for tools in offered if name in tools}.values()
    return tool


def _enclosed(function: Any, name: str) -> Any:
    """deepagents' tools are closures, and nothing else leads to what they work on."""
    return inspect.getclosurevars(function).nonlocals[name]
