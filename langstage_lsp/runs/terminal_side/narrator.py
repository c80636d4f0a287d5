"""Makes one story of the many turns and conversations that a run may play."""

from attrs import evolve

from langstage_lsp.protocol import frames as f
from langstage_lsp.runs.story import Story


class Narrator:
    """Between `begin` and `end`, the story's turn goes on from one pass to the next.

    It pauses only at `pause`, so the editor is never shown a question that is not for it.
    """

    def __init__(self, story: Story) -> None:
        self._story = story
        self._in_passes = False
        self._usage: f.Usage | None = None

    def begin(self, title: str) -> None:
        self._in_passes = True
        self._story.add(f.TurnStart(self._story.turn + 1, title))

    def tell(self, frames: list[f.Frame]) -> None:
        story, shown = self._story, list[f.Frame]()
        for frame in frames:
            match frame:
                case f.TurnStart() if not story.running:
                    shown.append(evolve(frame, turn=story.turn + 1))
                case f.TurnEnd():
                    self._usage = f.total(self._usage, frame.usage)
                case f.TurnStart() | f.Interrupt():
                    pass
                case _:
                    shown.append(frame)
        if shown:
            story.add(*shown)
        last = frames[-1] if frames and not self._in_passes else None
        if isinstance(last, f.TurnEnd) and last.outcome != "interrupted":
            self.end(last.outcome, last.undelivered)

    def approved(self, interrupts: list[f.Interrupt], rule: str) -> None:
        actions = [action for interrupt in interrupts for action in interrupt.action_requests]
        self._story.add(*(f.AutoApproved(evolve(action, rule=rule)) for action in actions))

    def pause(self, pending: list[f.Interrupt]) -> None:
        story = self._story
        if list(story.pending.values()) == pending:
            return
        if not story.running:  # the question is from before the run, or was set aside
            story.add(f.TurnStart(story.turn + 1, "A question is pending."))
        story.add(*pending, self._ending("interrupted"))

    def withdraw(self) -> None:
        self._story.add(f.Abandoned(list(self._story.pending)))

    def end(self, outcome: f.Outcome, undelivered: str | None = None) -> None:
        self._in_passes = False
        if self._story.running:
            self._story.add(self._ending(outcome, undelivered))

    def _ending(self, outcome: f.Outcome, undelivered: str | None = None) -> f.TurnEnd:
        usage, self._usage = self._usage, None
        return f.TurnEnd(self._story.turn, outcome, usage, undelivered)
