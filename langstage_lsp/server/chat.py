"""The methods for turns and conversations."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from lsprotocol import types

from langstage_lsp.conversations.host import Host
from langstage_lsp.conversations.proposals import proposal
from langstage_lsp.conversations.watchers import Sink
from langstage_lsp.protocol import agents
from langstage_lsp.protocol import params as p
from langstage_lsp.protocol.frames import Frame, Outcome, ToolStart, TurnEnd, TurnStart, joined
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.runs.editor_side.recent import Runs
from langstage_lsp.server.app import Server


def register(server: Server, runs: Runs) -> None:
    def owner(id: str) -> Host | Runs:
        return runs if id in runs else server.host

    def stored(id: str) -> Host:
        if id in runs:
            raise Refusal("unsupported", "A terminal run can be watched, answered and steered.")
        return server.host

    @server.feature("langstage/message")
    async def message(params: p.MessageParams) -> p.TurnResult:
        id, content, attachments = params.conversation_id, params.content, params.attachments
        return await _turn(
            server, params, lambda sink: stored(id).message(id, content, sink, attachments)
        )

    @server.feature("langstage/decide")
    async def decide(params: p.DecideParams) -> p.TurnResult:
        id, answered, decisions = params.conversation_id, params.interrupt_ids, params.decisions
        return await _turn(
            server, params, lambda sink: owner(id).decide(id, answered, decisions, sink)
        )

    @server.feature("langstage/cancel")
    async def cancel(params: p.ConversationParams) -> None:
        with contextlib.suppress(Refusal):  # a notification has no answer to put it in
            await owner(params.conversation_id).cancel(params.conversation_id)

    @server.feature("langstage/proposal")
    def proposed(params: p.ProposalParams) -> p.Proposal:
        pending = owner(params.conversation_id).questions(params.conversation_id)
        return proposal(pending, params.interrupt_id, params.action)

    @server.feature("langstage/steer")
    def steer(params: p.SteerParams) -> None:
        owner(params.conversation_id).steer(params.conversation_id, params.content)

    @server.feature("langstage/watch")
    async def watch(params: p.StreamParams) -> p.WatchResult:
        id, token = params.conversation_id, params.partial_result_token
        if token is None:
            return p.WatchResult(owner(id).transcript(id))
        server.host.follow_other_processes()
        with contextlib.suppress(asyncio.CancelledError):  # which is how a client stops watching
            await owner(id).watch(id, lambda frames: _progress(server, token, frames))
        return p.WatchResult()

    @server.feature("langstage/conversations")
    def conversations(_: p.Empty) -> p.ConversationsResult:
        every = [*runs.conversations(), *server.host.conversations()]
        return p.ConversationsResult(sorted(every, key=lambda one: -one.updated_at))

    @server.feature("langstage/renameConversation")
    def rename(params: p.RenameParams) -> None:
        stored(params.conversation_id).rename(params.conversation_id, params.title)

    @server.feature("langstage/deleteConversation")
    async def delete(params: p.ConversationParams) -> None:
        await owner(params.conversation_id).delete(params.conversation_id)

    @server.feature("langstage/rewind")
    async def rewind(params: p.RewindParams) -> None:
        id = params.conversation_id
        await stored(id).rewind(id, params.turn, params.into)

    @server.feature("langstage/graph")
    async def graph(_: p.Empty) -> agents.Graph:
        return await server.host.graph()

    @server.feature("langstage/state")
    async def state(params: p.ConversationParams) -> agents.AgentState:
        return await stored(params.conversation_id).state(params.conversation_id)


async def _turn(
    server: Server, params: p.StreamParams, play: Callable[[Sink], Awaitable[Outcome]]
) -> p.TurnResult:
    token, kept = params.partial_result_token, list[Frame]()

    def sink(frames: list[Frame]) -> None:
        if token is None:
            kept.extend(frames)
        else:
            _progress(server, token, frames)
        if params.work_done_token is not None:
            for report in filter(None, map(_work_done, frames)):
                _progress(server, params.work_done_token, report)

    return p.TurnResult(await play(sink), joined(kept) or None)


def _work_done(frame: Frame) -> object:
    match frame:
        case TurnStart():
            return types.WorkDoneProgressBegin("LangStage", message="Thinking")
        case ToolStart():
            return types.WorkDoneProgressReport(message=f"Running {frame.name}")
        case TurnEnd():
            return types.WorkDoneProgressEnd(message=frame.outcome)
    return None


def _progress(server: Server, token: p.Token, value: object) -> None:
    server.protocol.notify(types.PROGRESS, {"token": token, "value": value})
