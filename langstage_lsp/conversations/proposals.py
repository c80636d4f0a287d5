"""Proposed edits: their whole texts, the user's amendments, and what the tools are told."""

from collections.abc import Iterator

from attrs import evolve

from langstage_lsp.conversations.decisions import Decided
from langstage_lsp.protocol.effects import Effect, Verdict
from langstage_lsp.protocol.frames import ActionRequest
from langstage_lsp.protocol.inputs import Decision, EditedAction
from langstage_lsp.protocol.params import Proposal
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.workspace.files import with_endings_of, with_lf

Action = tuple[ActionRequest, Effect | None]


def actions_of(question: Question) -> list[Action]:
    requests = question.frame.action_requests
    return list(zip(requests, question.effects or [None] * len(requests), strict=True))


def each_action(decided: Decided) -> Iterator[tuple[ActionRequest, Effect | None, Decision]]:
    for question, decisions in decided:
        for (request, effect), decision in zip(actions_of(question), decisions, strict=False):
            yield request, effect, decision


def proposal(pending: list[Question], interrupt: str, index: int) -> Proposal:
    actions = next((actions_of(q) for q in pending if q.frame.id == interrupt), [])
    if not 0 <= index < len(actions):
        raise Refusal("nothingPending", "That action is not waiting for an answer.")
    return _proposal(*actions[index])


def amended(decided: Decided) -> Decided:
    """Turns each `edit` that holds `text` into one that holds an `edited_action`."""
    result = []
    for question, decisions in decided:
        changed = [_amended(*each) for each in each_action([(question, decisions)])]
        result.append((question, changed or decisions))
    return result


def verdicts(decided: Decided) -> list[Verdict]:
    """The editor tools act on these, whether they or the agent's own middleware asked."""
    found = []
    for request, effect, decision in each_action(decided):
        approved = decision.type in ("approve", "edit")
        if effect and effect.ours and (approved or effect.ticket):
            edited = decision.edited_action if decision.type == "edit" else None
            args = edited.args if edited else request.args
            verdict = Verdict(request.action, args, approved, bool(edited), decision.message)
            found.append(evolve(verdict, path=effect.path, base=effect.base, ticket=effect.ticket))
    return found


def _proposal(request: ActionRequest, effect: Effect | None) -> Proposal:
    if effect is None or request.diff is None:
        raise Refusal("badDecision", f"{request.action} proposes no text for a file.")
    if effect.before is None or effect.after is None:
        raise Refusal("tooLarge", f"{effect.name} is too large to open and amend as a whole.")
    return Proposal(effect.name, effect.before, effect.after)


def _amended(request: ActionRequest, effect: Effect | None, decision: Decision) -> Decision:
    if decision.text is None:
        return decision
    from langstage_lsp.workspace.diffs import keeping_endings

    if decision.type != "edit" or decision.edited_action:
        raise Refusal("badDecision", "Amended text goes in an edit with no edited_action.")
    proposed = _proposal(request, effect)
    # An editor's diff view may have changed the line endings.
    text = keeping_endings(proposed.after, with_endings_of(proposed.after, decision.text))
    if request.action == "write_file":
        args = {**request.args, "content": text}
    else:
        old, new = _replacement(proposed.before, text)
        args = {**request.args, "old_string": old, "new_string": new, "replace_all": False}
    return evolve(decision, text=None, edited_action=EditedAction(request.action, args))


def _replacement(before: str, after: str) -> tuple[str, str]:
    """The lines that differ, with enough around them to occur only once."""
    from langstage_lsp.workspace.diffs import Change, lines_of, trimmed

    old, new, plain = lines_of(before), lines_of(after), with_lf(before)
    span, context = trimmed(old, new, Change(0, len(old), 0, len(new))), 0
    while True:
        start = max(span.start - context, 0)
        text = "".join(old[start : span.end + context])
        if text == before or (text and plain.find(with_lf(text)) == plain.rfind(with_lf(text))):
            return text, "".join(new[start : span.new_end + context])
        context = context * 2 + 1
