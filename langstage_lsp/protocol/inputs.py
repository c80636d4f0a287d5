"""What a user sends: attachments and decisions."""

from typing import Any, Literal

from attrs import field, frozen

from langstage_lsp.protocol.places import Diagnostic, Range

Verb = Literal["approve", "reject", "respond", "edit"]
Scope = Literal["conversation", "workspace"]

VERB_ALIASES = {"accept": "approve", "ignore": "reject", "response": "respond"}


@frozen
class Attachment:
    """`file` and `selection` take `uri`, `range` and the editor's unsaved `text`: that range's
    or, for a `file`, all of it. `diagnostics` takes `uri` and `diagnostics`. `diff` is the working
    tree's diff and takes nothing. `image` takes `uri`, or base64 `data` with `mime`.
    """

    kind: Literal["file", "selection", "diagnostics", "diff", "image"]
    uri: str | None = None
    range: Range | None = None
    text: str | None = None
    diagnostics: list[Diagnostic] | None = None
    data: str | None = None
    mime: str | None = None


@frozen
class EditedAction:
    name: str
    args: dict[str, Any]


def _verb(given: str) -> str:
    return VERB_ALIASES.get(given, given)


@frozen
class Decision:
    """An `edit` holds `edited_action`, or the whole `text` that a proposed file should have.

    An `approve` with `always` also stores the rule that the action offers. A form is answered
    by `respond`, with a `value` keyed by question id, or a `message` if it has one question.
    An alias becomes its verb on arrival, so no frame holds one.
    """

    type: Literal["approve", "reject", "respond", "edit", "accept", "ignore", "response"] = field(
        converter=_verb
    )
    message: str | None = None
    value: Any = None
    edited_action: EditedAction | None = None
    text: str | None = None
    always: Scope | None = None
