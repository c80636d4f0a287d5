"""Turns a draft into an edit or a response, and offers the text to start from."""

import contextlib
import re
from typing import Any

from attrs import frozen

from langstage_lsp.conversations.answers import from_text
from langstage_lsp.display import as_json, as_typed
from langstage_lsp.document.escaping import visible
from langstage_lsp.protocol.codec import loads
from langstage_lsp.protocol.forms import Form
from langstage_lsp.protocol.frames import ActionRequest
from langstage_lsp.protocol.inputs import Decision, EditedAction, Verb
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal


@frozen
class Slot:
    """One decision that is needed. Its `key` is never used again."""

    key: str
    question: Question
    action: ActionRequest | None

    @property
    def verbs(self) -> list[Verb]:
        return (self.action or self.question.frame).allowed_decisions


def slots_of(questions: list[Question]) -> list[Slot]:
    slots = []
    for question in questions:
        actions: list[ActionRequest | None] = [*question.frame.action_requests] or [None]
        slots += [Slot(f"{question.frame.id}/{i}", question, a) for i, a in enumerate(actions)]
    return slots


def template(slot: Slot, verb: str) -> str | None:
    if verb == "edit" and slot.action:
        return _json(slot.action.args)
    if (form := slot.question.frame.form) and len(form.questions) > 1:
        return visible("\n".join(f"{q.id}: {as_typed(q.default)}" for q in form.questions))
    return None


def edit(slot: Slot, draft: str) -> Decision:
    try:
        args = loads(draft)
    except ValueError as error:
        raise _bad(
            f"The draft must be the arguments as JSON, or empty to get them: {error}"
        ) from None
    if not isinstance(args, dict) or slot.action is None:
        raise _bad("The draft must be the action's arguments, as one JSON object.")
    return Decision("edit", edited_action=EditedAction(slot.action.action, args))


def response(slot: Slot, draft: str) -> Decision:
    form, schema = slot.question.frame.form, slot.question.schema
    if form and len(form.questions) > 1:
        return Decision("respond", value=_answers(form, draft))
    if schema and not (slot.action or form) and schema.get("type") != "string":
        with contextlib.suppress(ValueError):
            return Decision("respond", value=loads(draft))
    return Decision("respond", draft)


def as_draft(decision: Decision) -> str | None:
    """What the user typed for it."""
    if decision.edited_action:
        return _json(decision.edited_action.args)
    return decision.message if decision.value is None else _json(decision.value)


def _json(value: Any) -> str:
    return visible(as_json(value, 2))


def _answers(form: Form, draft: str) -> dict[str, Any]:
    """An answer runs from its `id:` to the next one."""
    questions = {question.id: question for question in form.questions}
    ids = "|".join(map(re.escape, sorted(questions, key=len, reverse=True)))
    stray, *pairs = re.split(rf"^({ids}):", draft, flags=re.MULTILINE)
    if stray.strip():
        raise _bad(f"Begin each answer with its name, as in `{form.questions[0].id}: …`.")
    typed = zip(pairs[::2], pairs[1::2], strict=True)
    return {id: from_text(questions[id], text.strip()) for id, text in typed}


def _bad(message: str) -> Refusal:
    return Refusal("badDecision", message)
