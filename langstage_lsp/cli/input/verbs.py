"""Turns a typed line into a decision. The core checks it again."""

from typing import Any

from langstage_lsp.cli.output.cards import Subject
from langstage_lsp.protocol.codec import loads
from langstage_lsp.protocol.inputs import VERB_ALIASES, Decision, EditedAction, Scope

PREFIX = ":decision"

_ALIASES = {**VERB_ALIASES, "y": "approve", "yes": "approve", "n": "reject", "no": "reject"}
_USAGE = {
    "approve": "approve",
    "always": "always [workspace]",
    "reject": "reject [reason]",
    "respond": "respond <text>",
    "value": "value <json>",
    "edit": "edit [json]",
}
_SCOPES: dict[str, Scope] = {
    "": "conversation",
    "conversation": "conversation",
    "workspace": "workspace",
}


class NotADecision(ValueError):
    pass


def offered(subject: Subject) -> list[str]:
    interrupt, action = subject
    words: list[str] = [*(action or interrupt).allowed_decisions]
    if action and action.rule and "approve" in words:
        words.append("always")
    if not action and "respond" in words:
        words.append("value")
    return [word for word in _USAGE if word in words]


def usage(words: list[str]) -> str:
    return " | ".join(text for word, text in _USAGE.items() if word in words)


def split(line: str) -> tuple[int | None, str, str]:
    """The number of the action, if one is given; the verb; and the rest."""
    first, rest = first_word(line.strip().removeprefix(PREFIX))
    number = None
    if first.rstrip(".").isdecimal() and len(first) < 10:
        number, (first, rest) = int(first.rstrip(".")), first_word(rest)
    verb = first.lower().removeprefix(":")
    return number, _ALIASES.get(verb, verb), rest


def decision(subject: Subject, verb: str, rest: str) -> Decision:
    interrupt, action = subject
    if verb not in offered(subject):
        name = action.action if action else "This question"
        raise NotADecision(f"{name} takes: {usage(offered(subject))}")
    match verb:
        case "approve" if not rest:  # "yes, but not on production" approves nothing
            return Decision("approve")
        case "always" if rest in _SCOPES:
            return Decision("approve", always=_SCOPES[rest])
        case "reject":
            return Decision("reject", message=rest or None)
        case "respond" if interrupt.form and rest.startswith("{"):
            return Decision("respond", value=_json(rest))
        case "respond" if rest:
            return Decision("respond", message=rest)
        case "value" if rest:
            return Decision("respond", value=_json(rest))
        case "edit" if action and rest:
            return Decision("edit", edited_action=_edited(action.action, _json(rest)))
    raise NotADecision(f"Write it as: {_USAGE[verb]}")


def _edited(name: str, given: Any) -> EditedAction:
    """`given` is the arguments, or a whole decision's `{"edited_action": {"name", "args"}}`."""
    if isinstance(given, dict) and isinstance(whole := given.get("edited_action"), dict):
        name, given = str(whole.get("name", name)), whole.get("args")
    if not isinstance(given, dict):
        raise NotADecision("An edit is a JSON object of the action's arguments.")
    return EditedAction(name, given)


def _json(text: str) -> Any:
    try:
        return loads(text)
    except ValueError as error:
        raise NotADecision(f"That is not JSON: {error}") from None


def first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = [*text.split(maxsplit=1), "", ""]
    return first, rest
