"""Frames: everything that a conversation shows, in the order in which it happened."""

from typing import Any, Literal

from attrs import evolve, frozen

from langstage_lsp.protocol.forms import Form
from langstage_lsp.protocol.inputs import Attachment, Decision, Verb

Outcome = Literal["complete", "interrupted", "cancelled", "error"]
Ending = Literal["success", "error"]


@frozen
class TurnStart:
    turn: int
    content: str | None = None
    attachments: list[Attachment] | None = None
    decisions: list[Decision] | None = None
    interrupt_ids: list[str] | None = None
    type: Literal["turn_start"] = "turn_start"


@frozen
class Content:
    """Text to append to the message `message_id`."""

    content: str
    message_id: str
    node: str
    parent: str | None = None
    type: Literal["content"] = "content"


@frozen
class Reasoning:
    content: str
    message_id: str
    node: str
    parent: str | None = None
    type: Literal["reasoning"] = "reasoning"


@frozen
class ToolStart:
    id: str
    name: str
    args: Any
    node: str
    parent: str | None = None
    type: Literal["tool_start"] = "tool_start"


@frozen
class ToolEnd:
    id: str
    name: str
    result: str
    status: Ending
    duration_ms: int
    parent: str | None = None
    type: Literal["tool_end"] = "tool_end"


@frozen
class Todo:
    content: str
    status: str


@frozen
class Todos:
    """The whole list."""

    todos: list[Todo]
    parent: str | None = None
    type: Literal["todos"] = "todos"


@frozen
class Custom:
    """From the agent's stream writer."""

    data: Any = None
    parent: str | None = None
    type: Literal["custom"] = "custom"


@frozen
class Steer:
    content: str
    type: Literal["steer"] = "steer"


@frozen
class NodeStart:
    """`node` is the id of a node in `langstage/graph`. `id` tells its runs apart."""

    id: str
    node: str
    parent: str | None = None
    type: Literal["node_start"] = "node_start"


@frozen
class NodeEnd:
    """A node that pauses, fails or is cancelled may end only with its turn."""

    id: str
    node: str
    duration_ms: int
    parent: str | None = None
    type: Literal["node_end"] = "node_end"


@frozen
class ActionRequest:
    """With a `diff`, `langstage/proposal` has the two texts.

    With a `rule`, the action can be approved `always`, and this says what that would cover.
    """

    action: str
    args: Any
    allowed_decisions: list[Verb]
    description: str | None = None
    diff: str | None = None
    rule: str | None = None


@frozen
class Interrupt:
    """A question. One with a `value` or a `form` has no actions, and takes one decision."""

    id: str
    action_requests: list[ActionRequest]
    allowed_decisions: list[Verb]
    value: Any = None
    form: Form | None = None
    type: Literal["interrupt"] = "interrupt"


@frozen
class AutoApproved:
    """An action that a stored rule approved. Its `rule` says which."""

    request: ActionRequest
    type: Literal["auto_approved"] = "auto_approved"


@frozen
class Progress:
    """One line on what a terminal run is doing."""

    content: str
    type: Literal["status"] = "status"


@frozen
class Report:
    """The final markdown of a terminal run."""

    content: str
    type: Literal["report"] = "report"


@frozen
class Error:
    error: str
    traceback: str | None = None
    type: Literal["error"] = "error"


@frozen
class Usage:
    input_tokens: int
    output_tokens: int


@frozen
class TurnEnd:
    """`undelivered` is steering text that the agent never received."""

    turn: int
    outcome: Outcome
    usage: Usage | None = None
    undelivered: str | None = None
    type: Literal["turn_end"] = "turn_end"


@frozen
class Abandoned:
    """These interrupts are no longer pending, and nobody answered them."""

    interrupt_ids: list[str]
    type: Literal["abandoned"] = "abandoned"


@frozen
class Rewound:
    """Watchers drop this turn and all after it."""

    turn: int
    type: Literal["rewound"] = "rewound"


Frame = (
    TurnStart
    | Content
    | Reasoning
    | ToolStart
    | ToolEnd
    | Todos
    | Custom
    | Steer
    | NodeStart
    | NodeEnd
    | Interrupt
    | AutoApproved
    | Progress
    | Report
    | Error
    | TurnEnd
    | Abandoned
    | Rewound
)


def joined(frames: list[Frame]) -> list[Frame]:
    """The same frames, with the adjacent pieces of each message's text made one."""
    result: list[Frame] = []
    pieces: list[str] = []
    for frame, following in zip(frames, [*frames[1:], None], strict=False):
        if not isinstance(frame, Content | Reasoning):
            result.append(frame)
            continue
        pieces.append(frame.content)
        same_kind = isinstance(following, Content | Reasoning) and following.type == frame.type
        if not (same_kind and getattr(following, "message_id", None) == frame.message_id):
            result.append(frame if len(pieces) == 1 else evolve(frame, content="".join(pieces)))
            pieces = []
    return result


def total(first: Usage | None, second: Usage | None) -> Usage | None:
    if first is None or second is None:
        return first or second
    return Usage(
        first.input_tokens + second.input_tokens, first.output_tokens + second.output_tokens
    )
