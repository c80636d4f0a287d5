"""What a workflow is."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from attrs import frozen

from langstage_lsp.protocol.forms import FormQuestion

MAX_INPUT_BYTES = 64 * 2**20


@frozen
class Task:
    """`material` is split if it is large, and `instructions` go with every part.

    It is None if there is nothing but instructions. Findings' paths are relative to `folder`.
    """

    instructions: str
    material: str | None
    folder: Path
    is_diff: bool = False
    notes: tuple[str, ...] = ()


@frozen
class Places:
    """`typed_in` is where a relative path on the command line starts. `env_file` is the agent's."""

    project: Path
    typed_in: Path
    env_file: Path | None


Gather = Callable[[dict[str, Any], Places], Awaitable[Task]]


@frozen
class Workflow:
    """One with no `gather` is a command of its own, and sends the agent nothing.

    A parameter is a flag, unless it is the `positional`. At most one of `exclusive` is given.
    """

    name: str
    title: str
    description: str
    parameters: tuple[FormQuestion, ...] = ()
    gather: Gather | None = None
    positional: str | None = None
    exclusive: tuple[str, ...] = ()


def flag(parameter: FormQuestion) -> str:
    return f"--{parameter.id.replace('_', '-')}"
