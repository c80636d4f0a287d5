"""The socket's messages, one JSON object a line. docs/terminal-runs.md describes them."""

from typing import Any, Literal

from attrs import Factory, field, frozen, validators

from langstage_lsp.protocol.codec import CamelCase
from langstage_lsp.protocol.forms import CodeBlock, FormQuestion
from langstage_lsp.protocol.frames import Frame
from langstage_lsp.protocol.params import Proposal
from langstage_lsp.protocol.refusals import Reason

VERSION = 1
RequestId = int | str
Proposals = dict[str, list[Proposal | None]]


@frozen
class About:
    """The paths in a run's findings are relative to `folder`, or else to the workspace."""

    id: str
    name: str
    command: str | None = None
    folder: str | None = None


@frozen
class Hello:
    """Only `version` is the same in every version. `frames` offers the `Frames` message."""

    version: int
    run: Any = None
    frames: bool | None = None
    type: Literal["hello"] = "hello"


@frozen
class HelloAck:
    version: int
    frames: bool | None = None
    type: Literal["hello_ack"] = "hello_ack"


def _answerable(_: object, __: object, questions: list[FormQuestion]) -> None:
    if len({question.id for question in questions}) < len(questions):
        raise ValueError("questions: each needs an id of its own")
    if any(q.kind.endswith("_choice") and not q.options for q in questions):
        raise ValueError("questions: a choice needs options")


@frozen
class Request(CamelCase):
    version: int = field(validator=validators.in_([VERSION]))
    id: RequestId
    kind: str
    questions: list[FormQuestion] = field(validator=_answerable)
    title: str | None = None
    severity: str | None = None
    markdown: str | None = None
    code_blocks: list[CodeBlock] | None = None
    timeout_ms: float = field(default=0, validator=[validators.ge(0), validators.lt(2**64)])
    type: Literal["ui_request"] = "ui_request"


@frozen
class Response:
    version: int = field(validator=validators.in_([VERSION]))
    id: RequestId
    generation: int
    action: Literal["submit", "cancel"]
    answers: dict[str, Any] = Factory(dict)
    type: Literal["ui_response"] = "ui_response"


@frozen
class Resolved:
    id: RequestId
    type: Literal["ui_resolved"] = "ui_resolved"


@frozen
class Available:
    type: Literal["ui_available"] = "ui_available"


@frozen
class Unavailable:
    type: Literal["ui_unavailable"] = "ui_unavailable"


@frozen
class Steer:
    text: str
    type: Literal["steer"] = "steer"


@frozen
class RunStart:
    type: Literal["run_start"] = "run_start"


@frozen
class Status:
    text: str
    type: Literal["status"] = "status"


@frozen
class Reasoning:
    text: str
    type: Literal["reasoning"] = "reasoning"


@frozen
class Report:
    """A piece of the output, to append."""

    text: str
    type: Literal["report"] = "report"


@frozen
class Result:
    text: str
    type: Literal["result"] = "result"


@frozen
class RunEnd:
    type: Literal["run_end"] = "run_end"


@frozen
class Refused:
    reason: Reason
    message: str


@frozen
class Frames:
    """From a run, what happened. From an editor, what the user wants to happen.

    That is a `turn_start` with decisions, which the run repeats or has `refused`, or a
    `turn_end`, to cancel. `proposals` has the whole texts of pending edits, by interrupt id.
    """

    frames: list[Frame]
    refused: Refused | None = None
    proposals: Proposals | None = None
    type: Literal["frames"] = "frames"


FromRun = (
    Hello | Request | Resolved | RunStart | Status | Reasoning | Report | Result | RunEnd | Frames
)
FromEditor = HelloAck | Response | Available | Unavailable | Steer | Frames
