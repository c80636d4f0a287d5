"""What the editor tools and the worker tell each other about approvals, within one run."""

import threading
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from attrs import evolve, frozen

from langstage_lsp.protocol.effects import Effect, Verdict
from langstage_lsp.protocol.values import jsonable, readable

MAX_PROPOSAL_CHARACTERS = 4 * 2**20


@frozen
class Preview:
    effect: Effect
    diff: str | None = None

    @classmethod
    def of_edit(cls, effect: Effect, before: str | None, after: str | None) -> "Preview":
        """With no `before` the file is new. With no `after` the edit cannot be made."""
        from langstage_lsp.workspace.diffs import unified

        if after is None:
            return cls(effect)
        after = readable(after)
        if max(len(before or ""), len(after)) <= MAX_PROPOSAL_CHARACTERS:
            effect = evolve(effect, before=before or "", after=after)
        return cls(effect, unified(effect.name, before, after))


@runtime_checkable
class Previewer(Protocol):
    """One of our tools or backends, which can say what a call would do."""

    def preview_call(self, tool: str, args: dict[str, Any]) -> Preview | None: ...


class Approvals:
    """A verdict lasts for the run that it starts, and is used once.

    `edited` has, for each file that this run has edited, its text before the first edit and the
    digest of its text after the last.
    """

    def __init__(self, verdicts: list[Verdict]) -> None:
        self.edited: dict[Path, tuple[str, str]] = {}
        self._verdicts = list(verdicts)
        self._asked: list[tuple[object, Callable[[], Preview]]] = []
        self._calls = Counter[str]()
        self._lock = threading.Lock()

    def ticket(self, call: str) -> str:
        """Tells equal calls apart, in a way that comes out the same when a node runs again."""
        with self._lock:
            self._calls[call] += 1
            return f"{call}-{self._calls[call]}"

    def note(self, interrupt: str, tool: str, args: Any, preview: Callable[[], Preview]) -> None:
        """A tool has paused the run. Its diff is made last, once the other tools have finished."""
        self._asked.append(((interrupt, tool, jsonable(args)), preview))

    def preview(self, interrupt: str, tool: str, args: Any) -> Preview | None:
        return next((make() for call, make in self._asked if call == (interrupt, tool, args)), None)

    def take(self, fits: Callable[[Verdict], bool]) -> Verdict | None:
        with self._lock:
            if verdict := next(filter(fits, self._verdicts), None):
                self._verdicts.remove(verdict)
            return verdict


current_approvals: ContextVar[Approvals | None] = ContextVar("approvals", default=None)
