"""Checks decisions, and turns them into what the agent must be resumed with."""

from collections.abc import Sequence
from typing import Any

from langstage_lsp.conversations.answers import BadAnswer, check_answers, from_text
from langstage_lsp.protocol.codec import unstructure
from langstage_lsp.protocol.forms import Form
from langstage_lsp.protocol.frames import ActionRequest
from langstage_lsp.protocol.inputs import VERB_ALIASES, Decision
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.protocol.values import MAX_DEPTH, too_deep

_OLDER_VERBS = {verb: older for older, verb in VERB_ALIASES.items()}

Decided = list[tuple[Question, list[Decision]]]


def pair(pending: list[Question], ids: list[str], decisions: list[Decision]) -> Decided:
    """Gives each named question its decisions: one for each action, or one if it has none."""
    by_id = {question.frame.id: question for question in pending}
    if not pending or not by_id.keys() >= set(ids):
        raise Refusal("nothingPending", "That question is not waiting for an answer.")
    if not ids or len(set(ids)) != len(ids):
        raise _bad("Name each interrupt that is being answered, once.")
    counts = [len(by_id[id].frame.action_requests) or 1 for id in ids]
    if len(decisions) not in (1, sum(counts)):
        raise _bad(f"Give one decision for all {sum(counts)} actions, or one for each.")
    remaining = iter(decisions * (sum(counts) // len(decisions)))
    return [
        (by_id[id], [next(remaining) for _ in range(count)])
        for id, count in zip(ids, counts, strict=True)
    ]


def answers(decided: Decided) -> dict[str, Any] | None:
    """What to resume the agent with, by its own keys. None if it must not be resumed at all."""
    resumed = {}
    for question, decisions in decided:
        _check(question, decisions)
        if question.shape != "breakpoint":
            resumed[question.key] = _fitting(_answer(question, decisions), question, decisions)
        elif any(decision.type == "reject" for decision in decisions):
            return None
    return resumed


def form_answers(form: Form, decision: Decision) -> dict[str, Any] | None:
    if decision.type == "reject":
        return None
    given = decision.value
    if given is None and decision.message is not None and len(form.questions) == 1:
        given = {form.questions[0].id: from_text(form.questions[0], decision.message)}
    try:
        return check_answers(form.questions, given)
    except BadAnswer as error:
        raise _bad(str(error)) from None


def _check(question: Question, decisions: list[Decision]) -> None:
    actions: Sequence[ActionRequest | None] = question.frame.action_requests or [None]
    for action, decision in zip(actions, decisions, strict=True):
        allowed = (action or question.frame).allowed_decisions
        if decision.type not in allowed:
            subject = action.action if action else "This question"
            message = f"{subject} allows {', '.join(allowed)}, and not {decision.type}."
            raise Refusal("verbNotAllowed", message)
        edited = decision.edited_action
        if too_deep(decision.value) or (edited and too_deep(edited.args)):
            raise Refusal("tooLarge", f"A decision's values nest at most {MAX_DEPTH} deep.")
        if decision.type == "respond" and decision.message is None and decision.value is None:
            raise _bad("A response needs a message or a value.")
        if action and decision.type == "edit":
            if edited is None:
                raise _bad("An edit needs an edited_action with a name and args.")
            if edited.name != action.action:
                raise _bad(f"An edit can change the arguments of {action.action}, not its name.")


def _answer(question: Question, decisions: list[Decision]) -> Any:
    first = decisions[0]
    match question.shape:
        case "hitl":
            return {"decisions": [_langchain_decision(decision) for decision in decisions]}
        case "tool_approval":
            return _langchain_decision(first)
        case "human":
            pairs = zip(question.frame.action_requests, decisions, strict=True)
            return [_human_response(action, decision) for action, decision in pairs]
    if question.frame.form:
        return form_answers(question.frame.form, first)
    return _response(first) if first.type == "respond" else first.type == "approve"


def _response(decision: Decision) -> Any:
    return decision.message if decision.value is None else decision.value


def _langchain_decision(decision: Decision) -> dict[str, Any]:
    match decision.type:
        case "edit":
            return {"type": "edit", "edited_action": unstructure(decision.edited_action)}
        case "respond" if not isinstance(_response(decision), str):
            raise _bad("A response to an action stands in for its result, and must be text.")
        case "respond":
            return {"type": "respond", "message": _response(decision)}
        case "reject" if decision.message:
            return {"type": "reject", "message": decision.message}
    return {"type": decision.type}


def _human_response(action: ActionRequest, decision: Decision) -> dict[str, Any]:
    args = None
    if decision.type == "respond":
        args = _response(decision)
    elif decision.type == "edit" and decision.edited_action:
        args = {"action": action.action, "args": decision.edited_action.args}
    return {"type": _OLDER_VERBS.get(decision.type, decision.type), "args": args}


def _fitting(answer: Any, question: Question, decisions: list[Decision]) -> Any:
    """An answer that the agent's own validation refused would spend the question."""
    if question.schema and decisions[0].type != "reject":
        from jsonschema import Draft202012Validator, exceptions
        from referencing import Registry

        # An empty registry keeps a schema's $ref from being fetched over the network.
        validator = Draft202012Validator(question.schema, registry=Registry())
        if error := exceptions.best_match(validator.iter_errors(answer)):
            error = max([error, *error.context], key=lambda inner: len(inner.absolute_path))
            raise _bad(f"The answer does not fit at {error.json_path}: {error.message}.")
    return answer


def _bad(message: str) -> Refusal:
    return Refusal("badDecision", message)
