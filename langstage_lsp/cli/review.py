"""Plays a workflow's passes, and prints the report that they make."""

import argparse

from langstage_lsp.cli.attendant import Attendant
from langstage_lsp.cli.driver import Driver
from langstage_lsp.cli.output.plain import JsonView, PlainView
from langstage_lsp.cli.output.streams import out
from langstage_lsp.cli.output.view import MARKDOWN, Line, View
from langstage_lsp.cli.session import Session, forget, new_id
from langstage_lsp.protocol import frames as f
from langstage_lsp.workflows import passes
from langstage_lsp.workflows.workflow import Task


class ReportView(PlainView):
    """Standard output is kept for the report, so drafts stay off it."""

    def __call__(self, frames: list[f.Frame]) -> None:
        super().__call__([frame for frame in frames if not isinstance(frame, f.Content)])


class Review:
    def __init__(self, session: Session, driver: Driver, attendant: Attendant, task: Task) -> None:
        self._session, self._driver, self._attendant, self._task = session, driver, attendant, task
        self._replies: dict[int, str] = {}
        self._steering: list[str] = []
        self._frames: list[f.Frame] = []
        driver.frames.connect(self._frames.extend)

    async def play(self, title: str, arguments: argparse.Namespace) -> f.Outcome:
        """Whatever ends it early, the passes that were finished are still reported."""
        parts = passes.parts(self._task, arguments.part_size)
        checks = 0 if arguments.fast else arguments.refine or 1
        narrator, view = self._attendant.narrator, self._session.view
        narrator.begin(title)
        outcome: f.Outcome = "cancelled"
        try:
            for number, part in enumerate(parts, 1):
                outcome = await self._play_part(part, number, len(parts), checks)
                if outcome != "complete":
                    break
        except EOFError:
            outcome = "interrupted"
        except BaseException:
            outcome = "cancelled"
            raise
        finally:
            if outcome == "interrupted":
                view.notice("The agent's question was not answered, and nothing was approved.")
            if report := passes.report(list(self._replies.values()), len(parts)):
                if outcome != "complete":
                    report = f"*Unfinished: this is the report so far.*\n\n{report}"
                narrator.tell([f.Report(report)])
                _print(view, report, streamed=len(parts) == 1 and outcome == "complete")
            narrator.end("cancelled" if outcome == "interrupted" else outcome)
        return outcome

    async def _play_part(self, part: str | None, number: int, count: int, checks: int) -> f.Outcome:
        driver = self._driver
        driver.conversation = new_id()
        messages = [passes.draft(self._task, part, number, count, self._steering)]
        try:
            for index, message in enumerate(messages + [passes.REFINE] * checks):
                if self._attendant.cancelled:
                    return "cancelled"
                step = f"Checking, pass {index} of {checks}" if index else "Drafting"
                self._frames.clear()
                driver.frames.emit([f.Progress(f"Part {number} of {count}: " * (count > 1) + step)])
                if (outcome := await driver.play(message)) != "complete":
                    return outcome
                self._steering += [x.content for x in self._frames if isinstance(x, f.Steer)]
                reply = passes.final_reply(self._frames)
                self._replies[number] = reply if reply.strip() else self._replies.get(number, "")
            return "complete"
        finally:
            await forget(self._session.host, driver.conversation)


def _print(view: View, report: str, streamed: bool) -> None:
    if isinstance(view, JsonView):
        view([f.Report(report)])
    elif isinstance(view, PlainView):
        out(f"{report.rstrip()}\n")
    elif not streamed:
        view.show([Line(report, MARKDOWN)])
