"""Changes to a conversation's past: rewind, fork and delete, with the agent's memory."""

import contextlib
import shutil
import time

from attrs import evolve

from langstage_lsp.conversations.library import Library
from langstage_lsp.conversations.supervisor import AgentFailed, Supervisor
from langstage_lsp.protocol.calls import CallFailed
from langstage_lsp.protocol.pipe import EMPTY, Memory
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.folders import conversation_folder
from langstage_lsp.storage.records import Record


def rewind(library: Library, conversation: str, turn: int) -> None:
    with library.hold(conversation) as held:
        if held.turns:
            raise _running()
        library.transcripts.truncate(_before(library, held.ledger.record, turn))
        library.watchers.catch_up(conversation)


async def fork(
    library: Library, agent: Supervisor, conversation: str, turn: int, into: str
) -> None:
    with library.hold(conversation) as held:
        if held.turns:
            raise _running()
        record = _before(library, held.ledger.record, turn)
    source = record.memory
    with library.hold(into, record.title) as target:
        _require_unused(library, into)
        record.id = into
        record.memory = evolve(source, thread=target.ledger.record.memory.thread)
    if source.checkpoint != EMPTY and record.external:
        await _fork_external(agent, source, record.memory.thread)
    elif source.checkpoint != EMPTY:
        library.checkpoints.fork(source.thread, source.checkpoint or "~", record.memory.thread)
    with library.hold(into, record.title):
        _require_unused(library, into)
        library.transcripts.fork(source.thread, record)


def delete(library: Library, conversation: str) -> Record:
    with library.hold(conversation) as held:
        record = held.ledger.record
        library.rules.forget(record)
        library.checkpoints.erase(record.memory.thread)
        library.checkpoints.release_deleted()
        library.transcripts.delete(record)
        if library.folder:
            shutil.rmtree(conversation_folder(library.folder, conversation), ignore_errors=True)
        library.watchers.catch_up(conversation)
        return record


async def erase_forgotten(library: Library, agent: Supervisor) -> None:
    """Has the agent erase what it remembers of deleted conversations. What fails is tried again."""
    with contextlib.suppress(Refusal, CallFailed):
        for thread in library.transcripts.forgotten(agent.label or ""):
            async with agent.use() as worker:
                await worker.calls.call("forget", thread=thread)
            library.transcripts.mark_erased(thread)


def _before(library: Library, record: Record, turn: int) -> Record:
    start = library.transcripts.start_of(record.memory.thread, turn)
    if start is None:
        raise Refusal("badRewind", f"There is no turn {turn} that began with a message.")
    (checkpoint,) = start
    return Record(
        id=record.id,
        title=record.title,
        # With no checkpoint, neither this turn nor any later one reached the agent.
        memory=record.memory if checkpoint is None else Memory(record.memory.thread, checkpoint),
        agent=record.agent,
        external=record.external,
        turn=turn - 1,
        updated_ns=time.time_ns(),
    )


async def _fork_external(agent: Supervisor, source: Memory, into: str) -> None:
    try:
        async with agent.use() as worker:
            params = {"thread": source.thread, "checkpoint": source.checkpoint, "into": into}
            await worker.calls.call("fork", **params)
    except (AgentFailed, CallFailed) as error:
        raise Refusal("agentFailed", f"The agent could not copy its memory: {error}") from None


def _require_unused(library: Library, conversation: str) -> None:
    if library.transcripts.record(conversation):
        raise Refusal("badRewind", f"There is already a conversation called {conversation!r}.")


def _running() -> Refusal:
    return Refusal("busy", "A turn is running. Stop it, or wait for it, first.")
