"""Why a well-formed request was not carried out."""

from typing import Any, Literal

Reason = Literal[
    "paused",
    "nothingPending",
    "agentChanged",
    "verbNotAllowed",
    "badDecision",
    "badAttachment",
    "badAnswer",
    "badRewind",
    "notRunning",
    "unknownConversation",
    "unknownRule",
    "busy",
    "tooLarge",
    "unsupported",
    "agentFailed",
    "storage",
]


class Refusal(Exception):
    """Nothing was changed. The message is a sentence for the user."""

    def __init__(self, reason: Reason, message: str, **data: Any) -> None:
        super().__init__(message)
        self.reason = reason
        self.data = data
