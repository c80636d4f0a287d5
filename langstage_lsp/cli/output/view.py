"""What every way of drawing a conversation offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from langstage_lsp.protocol.frames import Frame

MARKDOWN = "markdown"


class Line(NamedTuple):
    """`style` is a style of rich's, or MARKDOWN. `text` may hold line breaks."""

    text: str
    style: str = ""


class View(ABC):
    """A frame sink. It makes all text harmless itself, so callers pass text as they got it."""

    debug = False
    busy = False  # whether a turn is being drawn
    activity: str | None = None  # what is being waited for, if that is not the turn itself

    @abstractmethod
    def __call__(self, frames: list[Frame]) -> None: ...

    @abstractmethod
    def show(self, lines: Sequence[Line], card: bool = False) -> None:
        """Anything that is not the reply. It never goes to a piped standard output."""

    def said(self, text: str, steering: bool = False) -> None:  # noqa: B027
        """What the user has just sent."""

    def recall(self, frames: list[Frame]) -> None:  # noqa: B027
        """The stored turns of a conversation that is being continued."""

    def notice(self, text: str) -> None:
        self.show([Line(text, "dim")])

    def problem(self, text: str, traceback: str | None = None) -> None:
        details = [Line(traceback.rstrip(), "dim")] if traceback and self.debug else []
        self.show([*details, Line(f"error: {text}", "red")])
