"""Tells a run to an editor that knows only the line protocol, and reads its answers."""

import itertools
from collections.abc import Iterator
from typing import Any

from attrs import evolve

from langstage_lsp.conversations.answers import BadAnswer, check_answers
from langstage_lsp.display import as_json
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.forms import CodeBlock, Form, FormQuestion
from langstage_lsp.protocol.inputs import Decision
from langstage_lsp.runs import messages as m
from langstage_lsp.workflows.passes import final_reply

_PIECE = 2**18  # characters, which stay within a line's limit however they are escaped
_DECISION = FormQuestion("decision", "single_choice", "Decision", ["approve", "deny"], True, "deny")
_ANSWER = FormQuestion("answer", "text", "Or an answer")


class PlainEditor:
    """One for the whole run, so that a request keeps its id from one connection to the next.

    Each action is a request of its own. An interrupt is decided once all of its have answers.
    """

    def __init__(self) -> None:
        self.unanswered: dict[m.RequestId, m.Request] = {}
        self._told: list[object] = []
        self._reply: list[f.Frame] = []
        self._ids = itertools.count(1)
        self._asked: dict[str, tuple[f.Interrupt, list[m.Request]]] = {}
        self._decided: dict[m.RequestId, Decision] = {}

    def so_far(self) -> list[object]:
        return [*self._told, *self.unanswered.values()]

    def tell(self, frames: list[f.Frame]) -> list[object]:
        lines = [line for frame in frames for line in self._lines(frame)]
        self._told += [line for line in lines if not isinstance(line, m.Request | m.Resolved)]
        return lines

    def take(self, response: m.Response) -> tuple[list[object], tuple[str, list[Decision]] | None]:
        """What to reply, and the id and decisions of an interrupt that this completes."""
        if (request := self.unanswered.get(response.id)) is None:
            return [], None
        frame, requests = next(asked for asked in self._asked.values() if request in asked[1])
        try:
            self._decided[request.id] = _decision(frame, request, response)
        except BadAnswer as error:
            return [m.Status(str(error)), request], None
        del self.unanswered[request.id]
        if any(other.id in self.unanswered for other in requests):
            return [m.Resolved(request.id)], None
        return [m.Resolved(request.id)], (frame.id, [self._decided.pop(r.id) for r in requests])

    def ask_again(self, interrupt: str, why: str) -> list[object]:
        _, requests = self._asked[interrupt]
        self.unanswered |= {request.id: request for request in requests}
        return [m.Status(why), *requests]

    def _lines(self, frame: f.Frame) -> Iterator[object]:
        match frame:
            case f.TurnStart(decisions=None):
                self._reply = []
                yield m.RunStart()
            case f.TurnStart() | f.Abandoned():
                yield from self._resolve(frame.interrupt_ids or [])
                if isinstance(frame, f.Abandoned):
                    yield m.RunEnd()
            case f.Content(parent=None):
                self._reply.append(frame)
                yield from map(m.Report, _pieces(frame.content))
            case f.Reasoning():
                yield from map(m.Reasoning, _pieces(frame.content))
            case f.ToolStart():
                yield m.Status(f"Running {frame.name}")
            case f.Progress():
                yield m.Status(frame.content)
            case f.Error():
                yield m.Status(f"Error: {frame.error}")
            case f.Report():
                self._reply = []
                yield m.Result(frame.content)
            case f.Interrupt() if frame.id not in self._asked:
                requests = [_request(next(self._ids), *asked) for asked in _forms(frame)]
                self._asked[frame.id] = frame, requests
                self.unanswered |= {request.id: request for request in requests}
                yield from requests
            case f.TurnEnd() if frame.outcome != "interrupted":
                yield from self._resolve(list(self._asked))
                if self._reply and frame.outcome == "complete":
                    yield m.Result(final_reply(self._reply))
                yield m.RunEnd()

    def keep_only(self, pending: dict[str, f.Interrupt]) -> list[object]:
        """A resumed agent need not ask again what was left unanswered."""
        return list(self._resolve([id for id in self._asked if id not in pending]))

    def _resolve(self, interrupts: list[str]) -> Iterator[object]:
        for interrupt in interrupts:
            for request in self._asked.pop(interrupt, (None, []))[1]:
                if self.unanswered.pop(request.id, None):
                    yield m.Resolved(request.id)


def _pieces(text: str) -> Iterator[str]:
    return (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))


def _forms(frame: f.Interrupt) -> Iterator[tuple[str, Form]]:
    for action in frame.action_requests:
        blocks = [CodeBlock(action.action, "text"), _code(action.args)]
        blocks += [CodeBlock(action.diff, "diff")] if action.diff else []
        title = f"Approval needed: {action.action}"
        yield "approval", Form([_DECISION], title, "warning", action.description, blocks)
    if frame.form:
        yield "ask_user", frame.form
    elif not frame.action_requests:
        questions = [_DECISION]
        if "respond" in frame.allowed_decisions:
            questions = [evolve(_DECISION, required=False, default=None), _ANSWER]
        yield "ask_user", Form(questions, "The agent asks", code_blocks=[_code(frame.value)])


def _code(value: Any) -> CodeBlock:
    if isinstance(value, str):
        return CodeBlock(value, "text")
    return CodeBlock(as_json(value, 2), "json")


def _request(id: int, kind: str, form: Form) -> m.Request:
    title, severity = form.title or "The agent asks", form.severity or "info"
    blocks = form.code_blocks or []
    return m.Request(
        m.VERSION, id, kind, form.questions, title, severity, form.markdown or "", blocks
    )


def _decision(frame: f.Interrupt, request: m.Request, response: m.Response) -> Decision:
    if response.action == "cancel":
        return Decision("reject")
    answers = check_answers(request.questions, response.answers)
    if frame.form:
        return Decision("respond", value=answers)
    if answers.get("answer") and answers.get("decision") != "deny":
        return Decision("respond", answers["answer"])
    return Decision("approve" if answers.get("decision") == "approve" else "reject")
