"""What a pending action would do, and what the user made of it. Private to the pipe."""

from typing import Any, Literal

from attrs import frozen


@frozen
class Effect:
    """`name` is the path as the user sees it. `path` is on disk: the file, or a command's folder.

    `before` and `after` are a file's whole text, unless that is too large to keep with a pause.
    The last three fields are for the editor tools: `base` is the digest of `before`, and `ticket`
    names the call if the tool asked for itself.
    """

    kind: Literal["read", "edit", "command"]
    name: str
    path: str | None = None
    private: bool = False
    command: str | None = None
    before: str | None = None
    after: str | None = None
    ours: bool = False
    base: str | None = None
    ticket: str | None = None


@frozen
class Verdict:
    """A decision on one of the editor tools' actions. `args` are as the user left them."""

    tool: str
    args: dict[str, Any]
    approved: bool
    amended: bool = False
    message: str | None = None
    path: str | None = None
    base: str | None = None
    ticket: str | None = None
