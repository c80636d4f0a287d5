"""One open chat document: what each of its code actions does."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from langstage_lsp.conversations.watchers import Sink
from langstage_lsp.document import layout, replies
from langstage_lsp.document.history import History
from langstage_lsp.document.replies import Slot
from langstage_lsp.events import background
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.inputs import Decision, Scope
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.server.app import Server
from langstage_lsp.server.document.mirror import Mirror
from langstage_lsp.server.document.window import Window
from langstage_lsp.server.open_documents import Document


class Chat:
    """A draft stays in the buffer until the transcript has it, so no refusal can lose it."""

    def __init__(
        self, server: Server, window: Window, id: str, document: Document, project: Path
    ) -> None:
        self.id = id
        self.running = False
        self.deleted = False
        self.chosen: dict[str, Decision] = {}
        self._server = server
        self._window = window
        self._history = History(layout.preamble(project))
        self.mirror = Mirror(server, document, self._history)
        self._sending: list[str] = []
        self._steering: list[str] = []
        self._watching: asyncio.Task[None] | None = None
        self._follow()

    @property
    def draft(self) -> str:
        """What is typed and not yet sent. Spaces at its end leave the buffer with it, unsent."""
        draft = layout.without(self.mirror.draft, self._sending)
        first, end = len(draft) - len(draft.lstrip()), len(draft.rstrip())
        spaces = draft[end:].partition("\n")[0]
        return draft[draft.rfind("\n", 0, first) + 1 : end] + spaces if end else ""

    @property
    def slots(self) -> list[Slot]:
        return replies.slots_of(self._server.host.questions(self.id))

    def shows(self, slot: Slot) -> bool:
        end = self._history.asked.get(slot.question.frame.id)
        return end is not None and self.mirror.shows(end)

    async def send(self) -> None:
        draft = self._required_draft("Type a message under the last heading first.")
        if self.running:
            self._window.say("The message is queued. It stays in the draft until its turn begins.")
        host = self._server.host
        await self._play(draft, lambda sink: host.message(self.id, draft.rstrip(), sink))

    def steer(self) -> None:
        draft = self._required_draft("Type what the agent should hear first.")
        self._server.host.steer(self.id, draft.rstrip())
        self._steering.append(draft)
        self._sending.append(draft)

    async def decide(self, verb: str, keys: list[str]) -> None:
        """`keys` name what was on offer, so a late click cannot answer a later question."""
        slots = self.slots
        named = [slot for slot in slots if slot.key in keys]
        if not named or len(named) != len(keys):
            raise Refusal("nothingPending", "That question is not waiting for an answer.")
        if verb in ("edit", "respond") and self._offer_template(named[0], verb):
            return
        decision, draft = self._decision(verb, named[0])
        chosen = self.chosen | dict.fromkeys(keys, decision)
        if left := sum(slot.key not in chosen for slot in slots):
            self.chosen = chosen
            self.mirror.remove_from_draft(draft)
            self._window.say(f"Noted. Nothing runs until you have decided {left} more.")
            self._window.refresh_lenses()
            return
        ids = list(dict.fromkeys(slot.question.frame.id for slot in slots))
        given = [chosen[slot.key] for slot in slots]
        try:
            await self._play(
                draft, lambda sink: self._server.host.decide(self.id, ids, given, sink)
            )
        except Refusal:
            self._give_back()
            raise

    def add_to_draft(self, text: str) -> None:
        typed = self.mirror.draft
        self.mirror.add_to_draft(text if typed.endswith("\n\n") else "\n" * 2 + text)

    def close(self) -> None:
        self.mirror.close()
        self._window.set_busy(self.id, False)
        if self._watching:
            self._watching.cancel()

    def _decision(self, verb: str, slot: Slot) -> tuple[Decision, str]:
        """With the part of the draft that it uses."""
        if verb in ("approve", "reject"):
            return Decision("approve" if verb == "approve" else "reject"), ""
        if verb in ("conversation", "workspace"):
            scope: Scope = "conversation" if verb == "conversation" else "workspace"
            return Decision("approve", always=scope), ""
        draft = self._required_draft("Type your answer under the last heading first.")
        if verb == "explain":
            return Decision("reject", draft.rstrip()), draft
        return (replies.edit if verb == "edit" else replies.response)(slot, draft.rstrip()), draft

    def _offer_template(self, slot: Slot, verb: str) -> bool:
        if self.draft or not (template := replies.template(slot, verb)):
            return False
        self.add_to_draft(template)
        self._window.say(f"Change the draft, then pick {verb.title()} again.")
        return True

    def _give_back(self) -> None:
        """Any of the decisions may be the one that was refused, so all are made again."""
        chosen, self.chosen = self.chosen, {}
        for decision in chosen.values():
            if typed := replies.as_draft(decision):
                self.add_to_draft(typed)

    def _required_draft(self, hint: str) -> str:
        self.mirror.update()  # which brings back a deleted heading
        if not (draft := self.draft):
            raise Refusal("badAnswer", hint)
        return draft

    async def _play(self, draft: str, turn: Callable[[Sink], Awaitable[f.Outcome]]) -> None:
        waiting = True

        def sink(_: list[f.Frame]) -> None:
            nonlocal waiting
            if waiting:
                waiting = False
                self._sending.remove(draft)
                self.mirror.remove_from_draft(draft)
                self._follow()

        self._sending.append(draft)
        try:
            await turn(sink)
        finally:
            if waiting:
                self._sending.remove(draft)

    def _follow(self) -> None:
        host = self._server.host
        if not self._watching and host.library.transcripts.record(self.id):
            host.follow_other_processes()
            self._watching = background(self._watch())

    async def _watch(self) -> None:
        await self._server.host.watch(self.id, self._show)
        self.deleted = True
        self.close()
        self._window.say("This conversation was deleted, and its file with it.")
        self._window.refresh_lenses()

    def _show(self, frames: list[f.Frame]) -> None:
        self._history.add(frames)
        self.mirror.update(at_once=any(isinstance(frame, f.TurnEnd) for frame in frames))
        for frame in frames:
            heard = frame.content if isinstance(frame, f.Steer) else None
            if draft := next((d for d in self._steering if d.rstrip() == heard), None):
                self._steering.remove(draft)
                self._sending.remove(draft)
                self.mirror.remove_from_draft(draft)
        if turns := [fr for fr in frames if isinstance(fr, f.TurnStart | f.TurnEnd | f.Abandoned)]:
            self.running = isinstance(turns[-1], f.TurnStart)
            self.chosen = {}
            while self._steering:  # what the agent never heard is the user's again
                self._sending.remove(self._steering.pop())
            self._window.set_busy(self.id, self.running)
            self._window.refresh_lenses()
