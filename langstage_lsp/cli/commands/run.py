"""`run`: gathers a workflow's input, plays its passes, and prints the report."""

import argparse
import contextlib
from pathlib import Path
from typing import Any

from attrs import evolve

from langstage_lsp.cli import exits
from langstage_lsp.cli.arguments import Parser, text
from langstage_lsp.cli.attendant import Attendant, attended
from langstage_lsp.cli.commands.env_check import env_check
from langstage_lsp.cli.commands.init import init
from langstage_lsp.cli.driver import Driver
from langstage_lsp.cli.output.plain import JsonView, PlainView
from langstage_lsp.cli.output.streams import out
from langstage_lsp.cli.output.view import MARKDOWN, Line, View
from langstage_lsp.cli.session import Launch, Session, new_id
from langstage_lsp.config.settings import resolve
from langstage_lsp.conversations.answers import BadAnswer, from_text
from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.workflows import guide, passes
from langstage_lsp.workflows.catalog import catalog
from langstage_lsp.workflows.workflow import BadInput, Places, Task, Workflow, flag
from langstage_lsp.workspace.files import FileProblem

_COMMANDS = {"env-check": env_check, "init": init}


class _ReportView(PlainView):
    """Standard output is kept for the report, so drafts stay off it."""

    def __call__(self, frames: list[f.Frame]) -> None:
        super().__call__([frame for frame in frames if not isinstance(frame, f.Content)])


async def run(launch: Launch) -> int:
    arguments = launch.arguments
    name = arguments.workflow
    settings = None if name in _COMMANDS else resolve(launch.overrides)
    workflows = catalog(settings)
    try:
        answers = _answers(arguments, workflows)
    except SystemExit as leaving:  # argparse has said why
        return int(leaving.code or 0)
    if not (settings and (gather := workflows[name].gather)):
        return await _COMMANDS[name](launch)

    if type(launch.view) is PlainView:
        launch = evolve(launch, view=_ReportView())
    repo = Path(arguments.repo).expanduser().resolve() if arguments.repo else settings.workspace
    if not repo.is_dir():
        raise exits.Problem(f"{repo} is not a folder.")
    env_file = settings.project.env_file
    try:
        task = await gather(answers, Places(repo, Path.cwd(), env_file and env_file.resolve()))
    except (BadInput, FileProblem) as error:
        raise exits.Problem(str(error)) from None
    for note in task.notes:
        launch.view.notice(note)
    if task.material == "":
        launch.view.notice("There are no changes to review.")
        return exits.OK

    granted = {"capabilities": arguments.capabilities or ["read"]}
    overrides = evolve(launch.overrides, flags={**launch.overrides.flags, "configurable": granted})
    async with launch.session(temporary=True, typing=True, overrides=overrides) as session:
        driver = session.driver()
        async with attended(session, driver, arguments, name, task.folder) as attendant:
            review = _Review(session, driver, attendant, task)
            outcome = await review.play(workflows[name].title, arguments)
    return exits.BY_OUTCOME[outcome]


class _Review:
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
                if (
                    outcome := await self._play_part(part, number, len(parts), checks)
                ) != "complete":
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
            with contextlib.suppress(Refusal):  # or an agent's own checkpointer would keep it
                await self._session.host.delete(driver.conversation)


def _print(view: View, report: str, streamed: bool) -> None:
    if isinstance(view, JsonView):
        view([f.Report(report)])
    elif isinstance(view, PlainView):
        out(f"{report.rstrip()}\n")
    elif not streamed:
        view.show([Line(report, MARKDOWN)])


def _answers(arguments: argparse.Namespace, workflows: dict[str, Workflow]) -> dict[str, Any]:
    """The workflow's own parameters, which the main parser left alone."""
    if (workflow := workflows.get(arguments.workflow)) is None:
        if arguments.workflow is None and arguments.help:
            listed = "".join(f"  {w.name:<16}{w.description}\n" for w in workflows.values())
            out(f"{arguments.parser.format_help()}\nworkflows:\n{listed}")
            raise SystemExit
        arguments.parser.error(f"name one of these workflows: {', '.join(workflows)}")
    assert workflow
    parser = _parser(workflow)
    given = vars(parser.parse_args(["--help"] if arguments.help else arguments.words))
    for question in workflow.parameters:
        value = given[question.id]
        if isinstance(value, list):
            value = [item for typed in value for item in from_text(question, typed) or ()]
        given[question.id] = from_text(question, value) if isinstance(value, str) else value
    try:
        return guide.checked(workflow, list(workflow.parameters), given)
    except BadAnswer as error:
        parser.error(str(error).rstrip("."))


def _parser(workflow: Workflow) -> Parser:
    parser = Parser(
        prog=f"langstage-lsp run {workflow.name}",
        description=workflow.description.replace("%", "%%"),
        epilog="langstage-lsp run --help lists the flags that every workflow takes.",
        allow_abbrev=False,
        conflict_handler="resolve",
    )
    for question in workflow.parameters:
        options = f" ({', '.join(question.options)})" if question.options else ""
        help = f"{question.label or question.id}{options}".replace("%", "%%")
        if question.id == workflow.positional:
            parser.add_argument(question.id, type=text, help=help)
        elif question.kind == "boolean":
            negatable = argparse.BooleanOptionalAction
            parser.add_argument(flag(question), dest=question.id, action=negatable, help=help)
        else:
            action = "append" if question.kind == "multi_choice" else "store"
            parser.add_argument(
                flag(question), dest=question.id, action=action, type=text, help=help
            )
    return parser
