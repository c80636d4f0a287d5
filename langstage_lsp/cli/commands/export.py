"""A conversation as a markdown document."""

import re
from collections.abc import Iterator

from langstage_lsp.cli import exits
from langstage_lsp.cli.commands.stored import find
from langstage_lsp.cli.output.speakers import Speakers
from langstage_lsp.cli.output.streams import out
from langstage_lsp.cli.output.text import as_text, one_line
from langstage_lsp.cli.session import Launch
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.protocol.inputs import Decision


async def export(launch: Launch) -> int:
    async with launch.host() as host:
        summary = find(host, launch.arguments.name)
        frames = host.transcript(summary.id)
    if launch.arguments.json:
        out("".join(f"{dumps(frame)}\n" for frame in frames))
    else:
        out(markdown(summary.title, frames))
    return exits.OK


def markdown(title: str, frames: list[f.Frame]) -> str:
    hidden = f.NodeStart | f.NodeEnd
    shown: list[f.Frame] = [x for x in Speakers().in_turn(frames) if not isinstance(x, hidden)]
    parts = [f"# {one_line(title)}"]
    for frame in f.joined(shown):
        inside_call = getattr(frame, "parent", None)
        parts += [_quoted(part) if inside_call else part for part in _parts(frame)]
    return "\n\n".join(part.strip("\n") for part in parts) + "\n"


def _parts(frame: f.Frame) -> Iterator[str]:
    match frame:
        case f.TurnStart(content=str(content)) | f.Steer(content):
            yield from ("## You", content)
            for each in getattr(frame, "attachments", None) or ():
                yield f"*Attached: {each.kind}{f' {each.uri}' if each.uri else ''}*"
            yield "## Agent"
        case f.TurnStart(decisions=list(decisions)):
            yield from map(_decision, decisions)
        case f.Content(content) | f.Report(content):
            yield content
        case f.Reasoning(content):
            yield _quoted(f"*Reasoning:* {content}")
        case f.ToolStart():
            yield f"**Tool call:** `{one_line(frame.name)}`"
            yield _fenced(as_text(frame.args, indent=2), "json")
        case f.ToolEnd():
            kind = "Result" if frame.status == "success" else "Failure"
            yield from (f"**{kind}:** `{one_line(frame.name)}`", _fenced(frame.result))
        case f.Todos(todos):
            yield "\n".join(
                f"- [{'x' if t.status == 'completed' else ' '}] {t.content}" for t in todos
            )
        case f.Custom(data):
            yield _fenced(as_text(data, indent=2))
        case f.Interrupt(form=form) if form:
            yield f"**Form:** {form.title or ', '.join(q.label or q.id for q in form.questions)}"
        case f.Interrupt(action_requests=[]):
            yield from ("**Question:**", _fenced(as_text(frame.value, indent=2)))
        case f.Interrupt():
            for action in frame.action_requests:
                yield f"**Approval asked:** `{one_line(action.action)}`"
                yield from [_fenced(action.diff, "diff")] if action.diff else ()
        case f.AutoApproved(request):
            yield f"**Allowed by a rule:** {request.rule}"
        case f.Error(error):
            yield from ("**Error:**", _fenced(error))
        case f.TurnEnd(outcome="cancelled"):
            yield "*Stopped.*"
        case f.Abandoned():
            yield "*The question was dropped.*"


def _decision(decision: Decision) -> str:
    edited = decision.edited_action.args if decision.edited_action else decision.text
    details = [each for each in (decision.message, decision.value, edited) if each is not None]
    return "\n\n".join([f"**Decision:** {decision.verb}", *(_fenced(as_text(d)) for d in details)])


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * (max(map(len, re.findall("``+", text)), default=2) + 1)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.strip("\n").split("\n"))
