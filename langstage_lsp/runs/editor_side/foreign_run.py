"""Another program's run. Its lines become frames, and each of its requests a form."""

import asyncio
import uuid
from itertools import takewhile

from attrs import evolve, frozen

from langstage_lsp.conversations.decisions import Decided, form_answers
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.forms import Form
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.runs import messages as m
from langstage_lsp.runs.connection import Connection
from langstage_lsp.runs.editor_side.run import Run

MAX_UNANSWERED = 100
_NODE = "run"


@frozen
class _Asked:
    request: m.RequestId
    form: Form
    frame: f.Interrupt
    timer: asyncio.TimerHandle | None


class ForeignRun(Run):
    def __init__(self, about: m.About) -> None:
        super().__init__(about)
        self._asked: dict[str, _Asked] = {}  # by interrupt id, which no other connection shares

    def attach(self, connection: Connection, generation: int) -> None:
        super().attach(connection, generation)
        self._wake()

    def receive(self, message: m.FromRun) -> None:
        match message:
            case m.RunStart():
                self._wake()
            case m.Request():
                self._ask(message)
            case m.Resolved(id):
                self._withdraw([key for key, asked in self._asked.items() if asked.request == id])
            case m.Status(text):
                self._show(f.Progress(text))
            case m.Reasoning(text):
                self._show(f.Reasoning(text, self._message_id(f.Reasoning), _NODE))
            case m.Report(text):
                self._show(f.Content(text, self._message_id(f.Content), _NODE))
            case m.Result(text):
                if self._just_streamed().strip() != text.strip():
                    self._show(f.Content(text, uuid.uuid4().hex, _NODE))
                self._show(f.Report(text))
            case m.RunEnd():
                self._withdraw(list(self._asked))
                if self.story.running:
                    self.story.add(f.TurnEnd(self.story.turn, "complete"))

    def detach(self, outcome: f.Outcome, why: str) -> None:
        self._forget(list(self._asked))
        super().detach(outcome, why)

    def steer(self, content: str) -> None:
        super().steer(content)
        self.story.add(f.Steer(content))

    def cancel(self) -> None:
        if self._asked:
            self._decline(list(self._asked))
        elif self.story.running:
            self.story.add(f.Progress("This program can be stopped only in its terminal."))

    async def _answer(self, start: f.TurnStart, decided: Decided) -> None:
        responses = []
        for question, (decision,) in decided:
            if decision.type not in question.frame.allowed_decisions:
                raise Refusal("verbNotAllowed", "A form allows respond and reject.")
            if decision.type == "respond" and decision.value is None and decision.message is None:
                raise Refusal("badDecision", "A response needs a message or a value.")
            asked = self._asked[question.frame.id]
            responses.append((asked.request, form_answers(asked.form, decision)))
        for request, answers in responses:
            self._respond(request, answers)
        self._forget(start.interrupt_ids or [])
        self._go_on(start)

    def _ask(self, request: m.Request) -> None:
        if any(asked.request == request.id for asked in self._asked.values()):
            return
        if len(self._asked) == MAX_UNANSWERED:
            self._respond(request.id, None)
            return
        self._wake()
        id, timer = uuid.uuid4().hex[:12], None  # short enough to type after `req:`
        if request.timeout_ms:
            loop = asyncio.get_running_loop()
            timer = loop.call_later(request.timeout_ms / 1000, self._decline, [id])
        form = Form(
            request.questions,
            request.title,
            request.severity,
            request.markdown,
            request.code_blocks,
        )
        frame = f.Interrupt(id, [], ["respond", "reject"], form=form)
        self._asked[id] = _Asked(request.id, form, frame, timer)
        self._go_on()

    def _decline(self, ids: list[str]) -> None:
        for id in ids:
            self._respond(self._asked[id].request, None)
        self._withdraw(ids)

    def _withdraw(self, ids: list[str]) -> None:
        if ids:
            self._forget(ids)
            self._go_on(before=f.Abandoned(ids))

    def _forget(self, ids: list[str]) -> None:
        for id in ids:
            if timer := self._asked.pop(id).timer:
                timer.cancel()

    def _go_on(self, start: f.TurnStart | None = None, before: f.Frame | None = None) -> None:
        """Into a turn, which pauses at once if anything is unanswered."""
        frames, turn = [before] if before else [], self.story.turn
        if not self.story.running:
            turn += 1
            frames.append(evolve(start or f.TurnStart(0, None, None, [], []), turn=turn))
        if self._asked:
            frames += [asked.frame for asked in self._asked.values()]
            frames.append(f.TurnEnd(turn, "interrupted"))
        self.story.add(*frames)

    def _wake(self) -> None:
        if self.story.state == "idle":
            self.story.add(f.TurnStart(self.story.turn + 1, self.summary.title))

    def _show(self, frame: f.Frame) -> None:
        self._wake()
        self.story.add(frame)

    def _message_id(self, kind: type[f.Content | f.Reasoning]) -> str:
        last = self.story.frames[-1]
        return last.message_id if isinstance(last, kind) else uuid.uuid4().hex

    def _just_streamed(self) -> str:
        pieces = takewhile(lambda frame: frame.type == "content", reversed(self.story.frames))
        return "".join(x.content for x in reversed(list(pieces)) if isinstance(x, f.Content))

    def _respond(self, request: m.RequestId, answers: dict[str, object] | None) -> None:
        response = m.Response(m.VERSION, request, self._generation, "cancel")
        if answers is not None:
            response = evolve(response, action="submit", answers=answers)
        self._send(response)
