"""A question, spelled out in full: nothing that can be approved is cut short."""

from langstage_lsp.cli.output.text import exact
from langstage_lsp.cli.output.view import MARKDOWN, Line, View
from langstage_lsp.display import as_text, as_typed
from langstage_lsp.protocol.forms import Form, FormQuestion
from langstage_lsp.protocol.frames import ActionRequest, Interrupt

_TITLE = "bold yellow"
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_KINDS = {"number": "a number", "boolean": "yes or no", "multi_choice": "any, with commas between"}

Subject = tuple[Interrupt, ActionRequest | None]


def subjects(interrupts: list[Interrupt]) -> list[Subject]:
    """All that takes a decision, in the order in which it is numbered: forms come last."""
    ordered = sorted(interrupts, key=lambda interrupt: interrupt.form is not None)
    found: list[Subject] = []
    for each in ordered:
        found += [(each, action) for action in each.action_requests] or [(each, None)]
    return found


def draw(view: View, interrupts: list[Interrupt]) -> None:
    pending = subjects(interrupts)
    for number, (interrupt, action) in enumerate(pending, 1):
        if action:
            title, *body = _action(action)
        elif interrupt.form:
            title, *body = _form(interrupt.form)
        else:
            title, *body = Line("The agent asks", _TITLE), Line(as_text(interrupt.value, indent=2))
        if len(pending) > 1:
            title = Line(f"{number}. {title.text}", title.style)
        verbs = Line(f"Allows: {', '.join((action or interrupt).allowed_decisions)}", "dim")
        view.show([Line(exact(text), style) for text, style in (title, *body, verbs)], card=True)


def field(question: FormQuestion) -> list[Line]:
    hints = [
        _KINDS.get(question.kind),
        question.default is not None and f"Enter for {as_typed(question.default)}",
        question.default is None and not question.required and "optional",
    ]
    hint = "; ".join(filter(None, hints))  # type: ignore[arg-type]
    label = Line(f"{question.label or question.id}{f' ({hint})' if hint else ''}", "bold")
    return [label, *(Line(f"  {n}. {o}") for n, o in enumerate(question.options or (), 1))]


def _action(action: ActionRequest) -> list[Line]:
    lines = [Line(f"Approve {action.action}?", _TITLE)]
    if action.description:
        lines.append(Line(action.description))
    named = action.args if isinstance(action.args, dict) else {"arguments": action.args}
    for name, value in named.items():
        text = as_text(value, indent=2)
        if "\n" not in text:
            lines.append(Line(f"  {name}: {text}", "cyan"))
        elif not (action.diff and isinstance(value, str)):  # the diff shows the file's text
            lines.append(Line(f"  {name}:\n{text}".replace("\n", "\n    "), "cyan"))
    if action.diff:
        changes = action.diff.removesuffix("\n").split("\n")
        lines += [Line(change, _DIFF_STYLES.get(change[:1], "")) for change in changes]
    if action.rule:
        lines.append(Line(f"`always` would allow: {action.rule}", "dim"))
    return lines


def _form(form: Form) -> list[Line]:
    urgent = form.severity in ("error", "danger", "critical")
    labels = ", ".join(question.label or question.id for question in form.questions)
    return [
        Line(form.title or "The agent asks", "bold red" if urgent else _TITLE),
        *([Line(form.markdown, MARKDOWN)] if form.markdown else []),
        *(Line(block.value, "cyan") for block in form.code_blocks or ()),
        Line(f"Asks for: {labels}", "dim"),
    ]
