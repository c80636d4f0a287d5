"""What the front and the worker say to each other: one JSON object a line. Private."""

from typing import Any, Literal

from attrs import Factory, frozen

from langstage_lsp.protocol.agents import Checkpointer, Failure, Feature
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.protocol.effects import Effect, Verdict
from langstage_lsp.protocol.frames import Error, Frame, Interrupt, Usage

EMPTY = ""  # the checkpoint of a thread that holds nothing yet
DEFIED = 113  # the exit code of a worker in which a cancelled tool would not stop

Restart = Literal["when idle", "now"]
Shape = Literal["hitl", "tool_approval", "human", "form", "value", "breakpoint"]


@frozen
class Source:
    """Where the agent comes from. `label` is how the user named it."""

    kind: Literal["spec", "url", "agui_url"]
    target: str
    label: str
    graph: str | None = None


@frozen
class Memory:
    """Where the agent's next turn must start. A turn that is cut off only leaves this note.

    With `checkpoint` it starts there, and otherwise where the thread stands. With `unfinished`,
    the last run stopped halfway, and its open tool calls are closed with that text, or with their
    `results` if they did finish.
    """

    thread: str
    checkpoint: str | None = None
    unfinished: str | None = None
    results: dict[str, str] | None = None


@frozen
class OpenCall:
    id: str
    name: str
    parent: str | None = None


@frozen
class Question:
    """An interrupt, with what it takes to resume the agent in the shape in which it asked.

    `effects` has what each action would do, where that is known.
    """

    key: str
    shape: Shape
    frame: Interrupt
    schema: dict[str, Any] | None = None
    effects: list[Effect | None] | None = None


# From the front


@frozen
class Load:
    """`import_paths` are where the agent's own modules are. With no `state`, nothing is kept."""

    source: Source
    workspace: str
    import_paths: list[str]
    configurable: dict[str, Any]
    env: dict[str, str]
    env_file: str | None = None
    state: str | None = None
    checkpoints: str | None = None
    expects_store: bool = False
    type: Literal["load"] = "load"


@frozen
class Run:
    """Runs the agent on the contents of user `messages`, or resumes it with `answers` by key."""

    run: int
    memory: Memory
    messages: list[Any] = Factory(list)
    answers: dict[str, Any] | None = None
    open_calls: list[OpenCall] = Factory(list)
    verdicts: list[Verdict] = Factory(list)
    type: Literal["run"] = "run"


@frozen
class Interject:
    run: int
    content: str
    type: Literal["interject"] = "interject"


@frozen
class Stop:
    run: int
    type: Literal["stop"] = "stop"


# From the worker


@frozen
class Imported:
    """One of the user's source files, as it was when the worker read it."""

    path: str
    digest: str
    type: Literal["imported"] = "imported"


@frozen
class Spawned:
    """A child of the worker, which the front ends if the worker dies first."""

    pid: int
    type: Literal["spawned"] = "spawned"


@frozen
class Loaded:
    checkpointer: Checkpointer | None = None
    unsupported: list[Feature] | None = None
    error: Failure | None = None
    type: Literal["loaded"] = "loaded"


@frozen
class Began:
    """The run has left `checkpoint`. `external` memory is not in our own checkpoint file."""

    run: int
    checkpoint: str
    external: bool
    type: Literal["began"] = "began"


@frozen
class Output:
    run: int
    frames: list[Frame]
    type: Literal["output"] = "output"


@frozen
class Done:
    """A worker asks for a `restart` if it stopped something by force, or could not stop it."""

    run: int
    frames: list[Frame] = Factory(list)
    questions: list[Question] = Factory(list)
    usage: Usage | None = None
    error: Error | None = None
    stopped: bool = False
    restart: Restart | None = None
    type: Literal["done"] = "done"


# Either way


@frozen
class Call:
    id: int
    method: str
    params: dict[str, Any]
    type: Literal["call"] = "call"


@frozen
class Reply:
    id: int
    result: Any = None
    error: str | None = None
    type: Literal["reply"] = "reply"


ToWorker = Load | Run | Interject | Stop | Call | Reply
ToFront = Imported | Spawned | Loaded | Began | Output | Done | Call | Reply


def line(message: ToWorker | ToFront) -> bytes:
    return dumps(message).encode() + b"\n"


class Lines:
    """Puts lines together again from the pieces that a pipe gives."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def feed(self, data: bytes) -> list[bytes]:
        *lines, rest = data.split(b"\n")
        if lines:
            lines[0], self._pieces = b"".join([*self._pieces, lines[0]]), []
        self._pieces.append(rest)
        return lines
