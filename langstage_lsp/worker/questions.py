"""Recognises the shapes in which agents ask for a decision."""

from collections.abc import Iterator
from typing import Any, cast, get_args

from langstage_lsp.protocol.codec import ShapeError, structure
from langstage_lsp.protocol.forms import Form
from langstage_lsp.protocol.frames import ActionRequest, Interrupt
from langstage_lsp.protocol.inputs import Verb
from langstage_lsp.protocol.pipe import Question, Shape
from langstage_lsp.protocol.values import jsonable

_VERBS: list[Verb] = list(get_args(Verb))
_YES_OR_NO: list[Verb] = ["approve", "reject"]
_FLAGS: dict[str, Verb] = {
    "allow_accept": "approve",
    "allow_ignore": "reject",
    "allow_respond": "respond",
    "allow_edit": "edit",
}


def question(key: str, value: Any, schema: dict[str, Any] | None = None) -> Question:
    """The front gives the frame its id."""
    value = jsonable(value)
    for shape, read in _READERS.items():
        try:
            if actions := read(value, schema):
                return _about_actions(key, shape, actions, schema)
        except (KeyError, TypeError, AttributeError):
            continue  # it only resembles that shape
    if form := _form(value):
        return Question(key, "form", Interrupt("", [], ["respond", "reject"], form=form), schema)
    boolean = (schema or {}).get("type") == "boolean"
    verbs: list[Verb] = _YES_OR_NO if boolean else [*_YES_OR_NO, "respond"]
    return Question(key, "value", Interrupt("", [], verbs, value), schema)


def breakpoint_in(state: Any) -> Question | None:
    """`state` is a graph's snapshot with its subgraphs, or a server's JSON of one."""
    actions = [ActionRequest(node, {}, _YES_OR_NO) for node in dict.fromkeys(_next_nodes(state))]
    return _about_actions("breakpoint", "breakpoint", actions, None) if actions else None


def _next_nodes(state: Any) -> Iterator[str]:
    """The innermost ones. A step that asks a question is past its own breakpoint."""
    state = _as_dict(state)
    tasks = list(map(_as_dict, state.get("tasks") or []))
    asks = any(task.get("interrupts") for task in tasks)
    for task in tasks:
        if _as_dict(task.get("state")).get("next"):
            yield from _next_nodes(task["state"])
        elif task["name"] in state["next"] and not asks:
            yield task["name"]


def _as_dict(value: Any) -> Any:
    return value._asdict() if hasattr(value, "_asdict") else value or {}


def _about_actions(
    key: str, shape: Shape, actions: list[ActionRequest], schema: dict[str, Any] | None
) -> Question:
    verbs = list(dict.fromkeys(verb for action in actions for verb in action.allowed_decisions))
    return Question(key, shape, Interrupt("", actions, verbs), schema)


def _action(name: Any, args: Any, verbs: list[Any], description: Any) -> ActionRequest:
    known = [cast(Verb, verb) for verb in verbs if verb in _VERBS]
    # LangChain's default description says nothing that the card does not.
    own = str(description or "").partition(f"\n\nTool: {name}\nArgs: ")[0]
    own = own.removesuffix("Tool execution requires approval")
    return ActionRequest(str(name), args or {}, known, own or None)


def _hitl(value: Any, _: Any) -> list[ActionRequest]:
    verbs = {c["action_name"]: c["allowed_decisions"] for c in value.get("review_configs") or []}
    return [
        _action(r["name"], r.get("args"), verbs.get(r["name"], _YES_OR_NO), r.get("description"))
        for r in value["action_requests"]
    ]


def _tool_approval(value: Any, schema: dict[str, Any] | None) -> list[ActionRequest]:
    if value["type"] != "tool_approval":
        return []
    variants = [schema or {}, *(schema or {}).get("$defs", {}).values()]
    tags = [variant.get("properties", {}).get("type", {}).get("const") for variant in variants]
    verbs = [verb for verb in _VERBS if verb in tags] or _YES_OR_NO
    return [_action(value["name"], value["args"], verbs, value.get("description"))]


def _human(value: Any, _: Any) -> list[ActionRequest]:
    actions = []
    for asked in value if isinstance(value, list) else [value]:
        request = asked["action_request"]
        verbs = [verb for flag, verb in _FLAGS.items() if asked["config"].get(flag)]
        actions.append(
            _action(request["action"], request.get("args"), verbs, asked.get("description"))
        )
    return actions


def _form(value: Any) -> Form | None:
    try:
        form = structure(value, Form)
    except ShapeError:
        return None
    return form if form.questions else None


_READERS: dict[Shape, Any] = {"hitl": _hitl, "tool_approval": _tool_approval, "human": _human}
