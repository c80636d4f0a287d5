"""Brings a thread to where the front says that the next turn must start."""

from typing import Any

from attrs import frozen
from langchain_core.messages import BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple

from langstage_lsp.protocol.pipe import EMPTY, Memory
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver
from langstage_lsp.worker.graph.inputs import Inputs
from langstage_lsp.worker.graph.savers import Saver
from langstage_lsp.worker.graph.settling import settle


@frozen
class Start:
    """`lead` goes before the user's message. `branches` if later checkpoints are still there."""

    checkpoint: str
    lead: list[BaseMessage]
    branches: bool


def thread_config(
    thread: str, checkpoint: str | None = None, settings: dict[str, Any] | None = None
) -> RunnableConfig:
    place = {"checkpoint_ns": "", "checkpoint_id": checkpoint} if checkpoint else {}
    return {"configurable": {**(settings or {}), "thread_id": thread, **place}}


async def prepare(graph: Any, saver: Saver, inputs: Inputs, memory: Memory) -> Start:
    """A run that stopped halfway is never resumed: an approval in it could fire again."""
    if memory.checkpoint == EMPTY:
        await saver.adelete_thread(memory.thread)
    elif memory.checkpoint and isinstance(saver, CompactSqliteSaver):
        saver.return_to(memory.thread, memory.checkpoint)
    latest = await latest_checkpoint(saver, memory.thread)
    if latest == EMPTY:
        return Start(EMPTY, [], branches=False)
    if memory.unfinished and not memory.checkpoint:
        await settle(graph, thread_config(memory.thread), memory)
        latest = await latest_checkpoint(saver, memory.thread)
    checkpoint, lead = memory.checkpoint or latest, list[BaseMessage]()
    if inputs.needs_history:
        state = await graph.aget_state(thread_config(memory.thread, checkpoint))
        lead = state.values.get(inputs.history) or []
    return Start(checkpoint, lead, branches=checkpoint != latest)


async def latest_checkpoint(saver: Saver, thread: str) -> str:
    if isinstance(saver, CompactSqliteSaver):
        return saver.latest_id(thread) or EMPTY
    saved = await saver.aget_tuple(thread_config(thread))
    return saved.checkpoint["id"] if saved else EMPTY


async def copy_thread(saver: Saver, thread: str, checkpoint: str | None, into: str) -> None:
    """Copies a checkpoint with its ancestors, whose writes a delta channel is rebuilt from."""
    line: list[CheckpointTuple] = []
    config: RunnableConfig | None = thread_config(thread, checkpoint)
    while config and (saved := await saver.aget_tuple(config)):
        line.append(saved)
        config = saved.parent_config
    target: RunnableConfig = {"configurable": {"thread_id": into, "checkpoint_ns": ""}}
    known: dict[str, Any] = {}
    for saved in reversed(line):
        versions = saved.checkpoint["channel_versions"]
        new = {name: version for name, version in versions.items() if known.get(name) != version}
        target, known = await saver.aput(target, saved.checkpoint, saved.metadata, new), versions
        by_task: dict[str, list[tuple[str, Any]]] = {}
        for task, channel, value in (saved.pending_writes or ()) if saved is not line[0] else ():
            by_task.setdefault(task, []).append((channel, value))
        for task, writes in by_task.items():
            await saver.aput_writes(target, writes, task)
