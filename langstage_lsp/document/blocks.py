"""The markdown for each frame that arrives whole."""

from typing import Any

from langstage_lsp.display import Fence, as_json, fenced, inline_code, one_line
from langstage_lsp.document.escaping import escaped
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.forms import Form, FormQuestion
from langstage_lsp.protocol.inputs import Attachment, Decision

_DECIDED = {"approve": "Approved", "reject": "Rejected", "respond": "Responded", "edit": "Edited"}
_MARKS = {"completed": "x", "in_progress": "~"}


def block(frame: f.Frame) -> str | None:
    inside = "↳ " if getattr(frame, "parent", None) else ""
    match frame:
        case f.TurnStart():
            return f"## You\n\n{_said(frame)}\n\n## Agent"
        case f.Steer():
            return f"## You\n\n{prose(frame.content)}\n\n## Agent"
        case f.ToolStart():
            return f"- {inside}{_code(frame.name)} {_code(as_json(frame.args))}"
        case f.ToolEnd():
            verb = "returned" if frame.status == "success" else "failed:"
            return f"- {inside}{_code(frame.name)} {verb} {_code(frame.result)}"
        case f.AutoApproved(request=action):
            return f"- {_code(action.action)} was approved by the rule {_code(action.rule or '')}"
        case f.Todos():
            items = [(_MARKS.get(t.status, " "), _line(t.content)) for t in frame.todos]
            return "\n".join(["Tasks:", *(f"- [{mark}] {text}" for mark, text in items)])
        case f.Custom():
            return f"- {inside}{_code(as_json(frame.data))}"
        case f.Error():
            return f"**Error:** {escaped(frame.error)}"
        case f.TurnEnd(outcome="cancelled") | f.Abandoned():
            return "*Stopped.*"
        case f.Rewound():
            return f"*Rewound: the agent has forgotten turn {frame.turn} and all after it.*"
    return None


def in_full(frame: f.Frame) -> str | None:
    """For the frames that `block` cuts to one line."""
    match frame:
        case f.ToolStart():
            return f"**Tool call:** {_code(frame.name)}\n\n{_json_block(frame.args)}"
        case f.ToolEnd():
            kind = "Result" if frame.status == "success" else "Failure"
            return f"**{kind}:** {_code(frame.name)}\n\n{_fenced(frame.result)}"
        case f.Custom():
            return _json_block(frame.data)
    return None


def questions(interrupt: f.Interrupt, first: int, archive: bool) -> list[str]:
    """One for each decision that is needed. Nothing is cut short: this is what gets approved."""
    if interrupt.form:
        asked = [(_form(interrupt.form), interrupt.allowed_decisions)]
    elif interrupt.action_requests:
        asked = [(_action(a), a.allowed_decisions) for a in interrupt.action_requests]
    else:
        value = interrupt.value
        text = prose(value) if isinstance(value, str) else _json_block(value)
        asked = [(text, interrupt.allowed_decisions)]
    return [
        f"## Question{f' {number}' if number > 1 else ''}\n\n{text}"
        + ("" if archive else f"\n\n*Code actions: {', '.join(verbs)}.*")
        for number, (text, verbs) in enumerate(asked, first)
    ]


def prose(text: str) -> str:
    return (safe := escaped(text)) + fence_left_open(safe)


def fence_left_open(text: str) -> str:
    """What closes it, so that the rest of the document is not drawn as code."""
    fence = None
    for line in text.split("\n") if "```" in text or "~~~" in text else ():
        if fence is None:
            fence = Fence.opened_by(line)
        elif fence.is_closed_by(line):
            fence = None
    return f"\n{' ' * fence.column}{fence.mark}" if fence else ""


def _said(start: f.TurnStart) -> str:
    parts = [prose(start.content)] if start.content else []
    parts += map(_attachment, start.attachments or ())
    return "\n\n".join([*parts, *map(_decision, start.decisions or ())])


def _attachment(attachment: Attachment) -> str:
    name = (attachment.uri or "").rpartition("/")[2]
    return f"*Attached: {attachment.kind}* {_code(name) if name else ''}".rstrip()


def _decision(decision: Decision) -> str:
    given = decision.edited_action.args if decision.edited_action else decision.value
    detail = prose(decision.message or "") if given is None else _json_block(given)
    detail = detail if decision.text is None else _fenced(decision.text)
    always = f", always in this {decision.always}" if decision.always else ""
    return f"*{_DECIDED[decision.type]}{always}.*\n\n{detail}".rstrip()


def _action(action: f.ActionRequest) -> str:
    shown = _fenced(action.diff, "diff") if action.diff else _json_block(action.args)
    parts = [f"Run {_code(action.action)}?", prose(action.description or ""), shown]
    parts += [f"Always allow would cover: {escaped(action.rule)}"] if action.rule else []
    return "\n\n".join(filter(None, parts))


def _form(form: Form) -> str:
    parts = [prose(text) for text in (form.title, form.markdown) if text]
    parts += [_fenced(code.value, code.language or "") for code in form.code_blocks or ()]
    return "\n\n".join([*parts, "\n".join(map(_field, form.questions))])


def _field(question: FormQuestion) -> str:
    options = ", ".join(question.options or ())
    expected = {
        "single_choice": f"one of {options}",
        "multi_choice": f"any of {options}",
        "boolean": "yes or no",
    }.get(question.kind, question.kind)
    required = ", required" if question.required else ""
    return escaped(f"- `{question.id}`: {question.label or question.id} ({expected}{required})")


def _line(text: str, limit: int = 200) -> str:
    return escaped(one_line(text, limit))


def _code(text: str) -> str:
    return inline_code(_line(text))


def _fenced(text: str, language: str = "") -> str:
    return fenced(escaped(text), _line(language.replace("`", ""), 20))


def _json_block(value: Any) -> str:
    return _fenced(as_json(value, 2), "json")
