"""What is known about a conversation besides its frames."""

from typing import Literal

from attrs import Factory, define, frozen

from langstage_lsp.protocol.pipe import Memory, OpenCall, Question


@frozen
class Fingerprint:
    """Which agent asked a question: a digest of its settings, and one of each of its files."""

    settings: str
    files: dict[str, str]


@define
class Record:
    """`external` memory is kept by the agent's own checkpointer, or by a remote server."""

    id: str
    title: str
    memory: Memory
    agent: str | None = None
    external: bool = False
    state: Literal["idle", "running", "paused"] = "idle"
    turn: int = 0
    updated_ns: int = 0
    open_calls: list[OpenCall] = Factory(list)
    questions: list[Question] = Factory(list)
    asked_by: Fingerprint | None = None
    undelivered: list[str] = Factory(list)
