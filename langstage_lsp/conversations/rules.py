from pathlib import Path

from langstage_lsp.conversations.decisions import Decided
from langstage_lsp.conversations.supervisor import Supervisor
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.storage.records import Record


class Rules:
    def __init__(self, folder: Path | None, agent: Supervisor) -> None:
        pass

    def offer(self, questions: list[Question]) -> list[Question]:
        """The same questions, with `rule` set on each action that a rule could cover."""
        return questions

    def allows(self, record: Record, question: Question) -> bool:
        """Whether stored rules cover every action of an offered question."""
        return False

    def check(self, decided: Decided) -> None:
        """Refuses an `always` that was not offered."""

    def remember(self, record: Record, decided: Decided) -> None:
        """Called once the decisions have been accepted."""

    def forget(self, record: Record) -> None:
        """The conversation is being deleted."""

    def close(self) -> None:
        pass
