"""The params and results of the `langstage/` methods."""

from typing import Any, Literal

from attrs import Attribute, field, frozen

from langstage_lsp.protocol.codec import CamelCase, wire_name
from langstage_lsp.protocol.forms import FormQuestion
from langstage_lsp.protocol.frames import Frame, Outcome
from langstage_lsp.protocol.inputs import Attachment, Decision, Scope
from langstage_lsp.protocol.places import Diagnostic, Location, Position, Range

Token = int | str


def _short_name(_: object, attribute: "Attribute[Any]", value: str | None) -> None:
    if value is not None and not 1 <= len(value) <= 200:
        raise ValueError(f"{wire_name(CamelCase, attribute.name)}: must be 1 to 200 characters")


def _positive(_: object, attribute: "Attribute[Any]", value: int | None) -> None:
    if value is not None and not 1 <= value < 2**31:
        raise ValueError(f"{attribute.name}: must be 1 or more, and fit an LSP integer")


@frozen
class Empty:
    pass


# Settings


@frozen
class ClientSettings(CamelCase):
    """`initializationOptions`, and `settings.langstage` of `workspace/didChangeConfiguration`."""

    agent_spec: str | None = None
    demo: Literal["echo", "tools", ""] | None = None
    model: str | None = None
    configurable: dict[str, Any] | None = None
    socket: str | None = None
    auto_connect: bool | None = None


# Turns and conversations


@frozen
class ConversationParams(CamelCase):
    conversation_id: str = field(validator=_short_name)


@frozen(kw_only=True)
class StreamParams(ConversationParams):
    partial_result_token: Token | None = None
    work_done_token: Token | None = None


@frozen
class MessageParams(StreamParams):
    content: str
    attachments: list[Attachment] | None = None


@frozen
class DecideParams(StreamParams):
    interrupt_ids: list[str]
    decisions: list[Decision]


@frozen
class SteerParams(ConversationParams):
    content: str


@frozen
class RenameParams(ConversationParams):
    title: str = field(validator=_short_name)


@frozen
class RewindParams(ConversationParams):
    turn: int = field(validator=_positive)
    into: str | None = field(default=None, validator=_short_name)


@frozen
class TurnResult:
    outcome: Outcome
    frames: list[Frame] | None = None


@frozen
class WatchResult:
    frames: list[Frame] | None = None


@frozen
class Summary(CamelCase):
    """`updatedAt` is in epoch milliseconds. `kind` marks a terminal run."""

    id: str
    title: str
    state: Literal["idle", "running", "paused"]
    updated_at: int
    agent_spec: str | None = None
    kind: Literal["run"] | None = None


@frozen
class ConversationsResult:
    conversations: list[Summary]


# Files, proposed edits and rules


@frozen
class FilesParams:
    query: str
    limit: int | None = field(default=None, validator=_positive)


@frozen
class WorkspaceFile:
    path: str
    uri: str


@frozen
class FilesResult:
    """Best match first."""

    files: list[WorkspaceFile]


@frozen
class ProposalParams(ConversationParams):
    """`action` is an index into the interrupt's `action_requests`."""

    interrupt_id: str
    action: int


@frozen
class Proposal:
    """A file's whole text, now and after a pending action."""

    path: str
    before: str
    after: str


@frozen
class Rule(CamelCase):
    id: str
    description: str
    scope: Scope
    conversation_id: str | None = None


@frozen
class RulesResult:
    rules: list[Rule]


@frozen
class RevokeRuleParams:
    id: str


# What the server asks of an editor that offers `experimental.langstage.editor`


@frozen
class Selection:
    uri: str
    range: Range
    text: str


@frozen
class EditorState(CamelCase):
    """Files are URIs."""

    open_files: list[str]
    active_file: str | None = None
    selection: Selection | None = None


@frozen
class DiagnosticsParams:
    """With no `uri`, every file's."""

    uri: str | None = None


@frozen
class FileDiagnostics:
    uri: str
    diagnostics: list[Diagnostic]


@frozen
class DiagnosticsResult:
    files: list[FileDiagnostics]


@frozen
class LocationsParams:
    kind: Literal["definition", "references"]
    uri: str
    position: Position


@frozen
class LocationsResult:
    locations: list[Location]


# Workflows and terminal runs


@frozen
class Workflow:
    name: str
    title: str
    description: str
    parameters: list[FormQuestion]


@frozen
class WorkflowsResult:
    workflows: list[Workflow]


@frozen
class CommandParams:
    """A workflow's `name` with `answers` by parameter id, or `raw` arguments as typed.

    `folder` is the URI of the repository to work in, if that is not the workspace.
    """

    name: str | None = None
    answers: dict[str, Any] | None = None
    raw: str | None = None
    model: str | None = None
    folder: str | None = None


@frozen
class Command:
    """To start in a terminal, with no shell. `argv` begins with the program."""

    argv: list[str]
    cwd: str


@frozen
class Link:
    """The link to terminal runs. Clients export `socket` as `LANGSTAGE_SOCKET`."""

    state: Literal["off", "waiting", "connected"]
    socket: str


# The project's agents


@frozen
class Agent:
    name: str
    spec: str


@frozen
class AgentsResult:
    agents: list[Agent]
