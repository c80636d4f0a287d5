"""The methods for turns and conversations."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from lsprotocol import types

from langstage_lsp.conversations.watchers import Sink
from langstage_lsp.protocol import params as p
from langstage_lsp.protocol.frames import Frame, Outcome, ToolStart, TurnEnd, TurnStart, joined
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.server.app import Server


def register(server: Server) -> None:
    @server.feature("langstage/message")
    async def message(params: p.MessageParams) -> p.TurnResult:
        id, content, attachments = params.conversation_id, params.content, params.attachments
        return await _turn(
            server, params, lambda sink: server.host.message(id, content, sink, attachments)
        )

    @server.feature("langstage/decide")
    async def decide(params: p.DecideParams) -> p.TurnResult:
        id, answered, decisions = params.conversation_id, params.interrupt_ids, params.decisions
        return await _turn(
            server, params, lambda sink: server.host.decide(id, answered, decisions, sink)
        )

    @server.feature("langstage/cancel")
    async def cancel(params: p.ConversationParams) -> None:
        with contextlib.suppress(Refusal):  # a notification has no answer to put it in
            await server.host.cancel(params.conversation_id)

    @server.feature("langstage/steer")
    def steer(params: p.SteerParams) -> None:
        server.host.steer(params.conversation_id, params.content)

    @server.feature("langstage/watch")
    async def watch(params: p.StreamParams) -> p.WatchResult:
        id, token = params.conversation_id, params.partial_result_token
        if token is None:
            return p.WatchResult(server.host.transcript(id))
        server.host.follow_other_processes()
        with contextlib.suppress(asyncio.CancelledError):  # which is how a client stops watching
            await server.host.watch(id, lambda frames: _progress(server, token, frames))
        return p.WatchResult()

    @server.feature("langstage/conversations")
    def conversations(_: p.Empty) -> p.ConversationsResult:
        return p.ConversationsResult(server.host.conversations())

    @server.feature("langstage/renameConversation")
    def rename(params: p.RenameParams) -> None:
        server.host.rename(params.conversation_id, params.title)

    @server.feature("langstage/deleteConversation")
    async def delete(params: p.ConversationParams) -> None:
        await server.host.delete(params.conversation_id)

    @server.feature("langstage/rewind")
    async def rewind(params: p.RewindParams) -> None:
        await server.host.rewind(params.conversation_id, params.turn, params.into)

    @server.feature("langstage/graph")
    async def graph(_: p.Empty) -> p.Graph:
        return await server.host.graph()

    @server.feature("langstage/state")
    async def state(params: p.ConversationParams) -> p.AgentState:
        return await server.host.state(params.conversation_id)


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
