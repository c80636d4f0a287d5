"""The code actions that are on offer."""

from collections.abc import Iterator

from lsprotocol import types

from langstage_lsp.display import one_line
from langstage_lsp.document.escaping import visible
from langstage_lsp.document.replies import Slot
from langstage_lsp.protocol.params import Summary
from langstage_lsp.server.document.chat import Chat

PREFIX = "langstage.document."
_TITLES = {
    "approve": "Approve",
    "reject": "Reject",
    "respond": "Respond",
    "edit": "Edit",
    "explain": "Reject, with the draft as the reason",
    "conversation": "Always allow in this conversation",
    "workspace": "Always allow in this workspace",
}


def command(title: str, name: str, *arguments: object) -> types.Command:
    return types.Command(visible(title), PREFIX + name, arguments=list(arguments))


def in_chat(chat: Chat, can_steer: bool) -> Iterator[types.Command]:
    """Send is always first, so that the keys which send a message can never approve."""
    yield command("Send", "send", chat.id)
    if (slots := chat.slots) and chat.shows(slots[-1]):
        if not chat.chosen:
            yield from _decisions(chat, slots, "")
        for number, slot in enumerate(slots if len(slots) > 1 else [], 1):
            name = f": {one_line(slot.action.action, 40)}" if slot.action else ""
            if slot.key not in chat.chosen:
                yield from _decisions(chat, [slot], f" question {number}{name}")
    if chat.running and can_steer:
        yield command("Steer", "steer", chat.id)
    if chat.running or slots:
        yield command("Stop", "stop", chat.id)


def opening(summary: Summary) -> types.Command:
    state = "" if summary.state == "idle" else f" ({summary.state})"
    return command(f"Open conversation: {one_line(summary.title, 60)}{state}", "open", summary.id)


def _decisions(chat: Chat, slots: list[Slot], suffix: str) -> Iterator[types.Command]:
    """A response or an edit fits one question only."""
    verbs = [verb for verb in _TITLES if all(verb in slot.verbs for slot in slots)]
    verbs = [verb for verb in verbs if verb in ("approve", "reject") or len(slots) == 1]
    if not suffix and "reject" in verbs and chat.draft and all(slot.action for slot in slots):
        verbs.append("explain")
    if not suffix and all(slot.action and slot.action.rule for slot in slots):
        verbs += ["conversation", "workspace"]
    for verb in verbs:
        yield command(_TITLES[verb] + suffix, "decide", chat.id, verb, [slot.key for slot in slots])
