"""Ends a run that stopped halfway: keeps its finished work, and closes its open tool calls."""

import uuid
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.channels import LastValue
from langgraph.constants import END
from langgraph.types import StateSnapshot

from langstage_lsp.protocol.pipe import Memory
from langstage_lsp.worker.graph.inputs import message_lists
from langstage_lsp.worker.graph.messages import identity, unanswered_calls
from langstage_lsp.worker.graph.subgraphs import sharing

_NO_TASK = str(uuid.UUID(int=0))  # LangGraph applies such writes before a step's own


async def settle(root: Any, config: RunnableConfig, note: Memory) -> None:
    await _settle(root, root, await root.aget_state(config, subgraphs=True), note)


async def _settle(
    root: Any, graph: Any, state: StateSnapshot, note: Memory
) -> dict[str, list[Any]]:
    """Returns the graph's lists of messages, as they are afterwards."""
    lists = {key: list(state.values.get(key) or []) for key in message_lists(graph)}
    added: dict[str, list[Any]] = {key: [] for key in lists}
    for task in state.tasks:
        if (
            task.name in state.next
            and isinstance(task.state, StateSnapshot)
            and task.state.metadata
        ):
            inner = await _settle(root, graph.nodes[task.name].subgraphs[0], task.state, note)
            for key in [key for key in lists if key in inner and sharing(graph, task.name, key)]:
                known = set(map(identity, lists[key]))
                added[key] += [item for item in inner[key] if identity(item) not in known]
    for key, messages in lists.items():
        added[key] += [_closed(call, note) for call in unanswered_calls([*messages, *added[key]])]
        messages += added[key]

    place = state.config["configurable"]
    latest = {"configurable": {name: place[name] for name in ("thread_id", "checkpoint_ns")}}
    ended = await root.aupdate_state(latest, None, as_node=END)  # applies the finished writes
    # An update as a node would run that node's routing, which is the agent's own code.
    if writes := [
        (key, lists[key] if isinstance(graph.channels[key], LastValue) else added[key])
        for key in lists
        if added[key]
    ]:
        await root.checkpointer.aput_writes(ended, writes, _NO_TASK)
        await root.aupdate_state(latest, None, as_node=END)
    return lists


def _closed(call: ToolMessage, note: Memory) -> ToolMessage:
    call.id, call.content = str(uuid.uuid4()), note.unfinished or ""
    if note.results and call.tool_call_id in note.results:
        call.content, call.status = note.results[call.tool_call_id], "success"
    return call
