"""All that a front can do. The language server and the terminal both go through here."""

import asyncio
import contextlib
from typing import Any

from langstage_lsp.config.settings import Overrides
from langstage_lsp.conversations import decisions, history
from langstage_lsp.conversations.attachments import content_for, require_fits, size_of
from langstage_lsp.conversations.conversation import Conversation
from langstage_lsp.conversations.editor import Editor
from langstage_lsp.conversations.library import Library
from langstage_lsp.conversations.proposals import amended, verdicts
from langstage_lsp.conversations.spawn import Process
from langstage_lsp.conversations.supervisor import Supervisor
from langstage_lsp.conversations.turn import AGENT_CHANGED, Message, Resume, Turn
from langstage_lsp.conversations.watchers import Sink
from langstage_lsp.events import Signal, background
from langstage_lsp.protocol.agents import AgentState, Feature, Graph, Status
from langstage_lsp.protocol.calls import CallFailed
from langstage_lsp.protocol.codec import structure
from langstage_lsp.protocol.frames import Error, Frame, Interrupt, Outcome, TurnStart, joined
from langstage_lsp.protocol.inputs import Attachment, Decision
from langstage_lsp.protocol.params import Summary
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.database import StorageError
from langstage_lsp.storage.folders import state_folder

_TITLE_LENGTH = 60
_BUSY_POLL_SECONDS = 0.1
_IDLE_POLL_SECONDS = 1
_ERASE_SECONDS = 30


class Host:
    """A request that is not carried out raises a Refusal. A `temporary` host stores nothing."""

    def __init__(
        self, overrides: Overrides, spare: Process | None = None, temporary: bool = False
    ) -> None:
        self.agent = Supervisor(overrides, spare, temporary)
        self.changed = Signal[[]]()
        self.deleted = Signal[[str]]()
        self.errors = Signal[[Error | None]]()  # None after a turn that completes
        self._temporary = temporary
        self._libraries: dict[object, Library] = {}
        self._polling: asyncio.Task[None] | None = None
        self.agent.status_changed.connect(self._on_status)
        self.use_editor(Editor())

    def use_editor(self, editor: Editor) -> None:
        self._editor = editor
        self.agent.methods.update(editor.methods())

    @property
    def library(self) -> Library:
        """The current workspace's. Saving langstage.toml can move the workspace."""
        workspace = self.agent.workspace
        if workspace not in self._libraries:
            folder = None if self._temporary else state_folder(workspace)
            self._libraries[workspace] = Library(folder, self.agent, self.changed)
        return self._libraries[workspace]

    # Turns. Cancelling the caller's task cancels the turn, which still returns its outcome.

    async def message(
        self,
        conversation: str,
        content: str,
        sink: Sink,
        attachments: list[Attachment] | None = None,
    ) -> Outcome:
        message = Message(content_for(content, attachments or [], self.agent.tree, self._editor))
        turn = Turn(TurnStart(0, content, attachments or None), message, sink)
        title = " ".join(content[: _TITLE_LENGTH * 4].split())[:_TITLE_LENGTH] or "Untitled"
        with self.library.hold(conversation, title) as held:
            held.submit(turn)
        return await self._outcome(held, turn)

    async def decide(
        self, conversation: str, interrupt_ids: list[str], given: list[Decision], sink: Sink
    ) -> Outcome:
        self.agent.refresh()
        library = self.library
        decisions.pair(self.questions(conversation), interrupt_ids, given)  # before any `busy`
        with library.hold(conversation) as held:
            record = held.ledger.record
            decided = amended(decisions.pair(record.questions, interrupt_ids, given))
            answers = decisions.answers(decided)
            library.rules.check(decided)
            if answers is not None and record.asked_by and self.agent.differs(record.asked_by):
                raise Refusal("agentChanged", AGENT_CHANGED)
            unanswered = [q for q in record.questions if q.frame.id not in interrupt_ids]
            start = TurnStart(0, decisions=given, interrupt_ids=interrupt_ids)
            resume = Resume(answers, verdicts(decided), unanswered, record.asked_by)
            held.submit(turn := Turn(start, resume, sink))
            with contextlib.suppress(StorageError):  # the action is approved, if only this once
                library.rules.remember(record, decided)
        return await self._outcome(held, turn)

    def steer(self, conversation: str, content: str) -> None:
        require_fits(size_of(content))
        held = self.library.held.get(conversation)
        if held is None or not held.turns:
            with self.library.hold(conversation, title=""):  # refuses if it runs elsewhere
                raise Refusal("notRunning", "No turn is running. Send this as a message.")
        else:
            held.ledger.hold(content)
            held.turns[0].steer(content)

    async def cancel(self, conversation: str) -> None:
        """Cancels the running and queued turns, or abandons the pause."""
        with self.library.hold(conversation) as held:
            if held.ledger.record.questions:
                held.ledger.abandon()
            ending = held.cancel_all()
        await _all(ending)

    # The stored conversations

    def conversations(self) -> list[Summary]:
        self.library.recover_all()
        return self.library.transcripts.summaries()

    def questions(self, conversation: str) -> list[Question]:
        record = self.library.transcripts.record(conversation)
        return record.questions if record else []

    def pending(self, conversation: str) -> list[Interrupt]:
        return [question.frame for question in self.questions(conversation)]

    def transcript(self, conversation: str) -> list[Frame]:
        record = self.library.find(conversation)
        return joined(self.library.transcripts.frames(record.memory.thread)[0])

    async def watch(self, conversation: str, sink: Sink) -> None:
        await self.library.watchers.follow(self.library.find(conversation), sink)

    def rename(self, conversation: str, title: str) -> None:
        self.library.transcripts.rename(self.library.find(conversation).id, title)
        self.changed.emit()

    async def rewind(self, conversation: str, turn: int, into: str | None = None) -> None:
        self._require("rewind")
        if into is None:
            history.rewind(self.library, conversation, turn)
        else:
            await history.fork(self.library, self.agent, conversation, turn, into)
        self.changed.emit()

    async def delete(self, conversation: str) -> None:
        while (held := self.library.held.get(conversation)) and held.turns:
            await _all(held.cancel_all())
        record = history.delete(self.library, conversation)
        self.deleted.emit(conversation)
        self.changed.emit()
        if record.external:
            erasing = background(history.erase_forgotten(self.library, self.agent))
            await asyncio.wait([erasing], timeout=_ERASE_SECONDS)

    def follow_other_processes(self) -> None:
        self._polling = self._polling or background(self._poll())

    # The agent

    async def graph(self) -> Graph:
        return structure(await self._ask("graph"), Graph)

    async def state(self, conversation: str) -> AgentState:
        memory = self.library.find(conversation).memory
        values = await self._ask("state", thread=memory.thread, checkpoint=memory.checkpoint)
        return structure(values, AgentState)

    async def restart(self) -> None:
        await self.cancel_turns()
        await self.agent.restart()

    async def cancel_turns(self) -> None:
        held = [held for library in self._libraries.values() for held in library.held.values()]
        await _all([ending for conversation in held for ending in conversation.cancel_all()])

    async def close(self) -> None:
        self.agent.wind_down()
        await self.cancel_turns()
        if self._polling:
            self._polling.cancel()
        await self.agent.close()
        for library in self._libraries.values():
            library.close()

    async def _outcome(self, held: Conversation, turn: Turn) -> Outcome:
        outcome = await held.outcome_of(turn)
        if outcome in ("complete", "error"):
            self.errors.emit(turn.error)
        return outcome

    async def _ask(self, feature: Feature, **params: Any) -> Any:
        async with self.agent.use() as worker:
            self._require(feature)
            try:
                return await worker.calls.call(feature, **params)
            except CallFailed as error:
                raise Refusal("agentFailed", str(error)) from None

    def _require(self, feature: Feature) -> None:
        if feature in (self.agent.status.unsupported or ()):
            raise Refusal("unsupported", f"This agent's source does not support {feature}.")

    def _on_status(self, status: Status) -> None:
        if status.state == "ready":
            background(history.erase_forgotten(self.library, self.agent))

    async def _poll(self) -> None:
        while True:
            with contextlib.suppress(Refusal):  # whoever next uses the store is told why
                self.library.notice_others()
            busy = self.library.running_elsewhere
            await asyncio.sleep(_BUSY_POLL_SECONDS if busy else _IDLE_POLL_SECONDS)


async def _all(outcomes: list[asyncio.Future[Outcome]]) -> None:
    if outcomes:
        await asyncio.wait(outcomes)
