"""`run`: gathers a workflow's input, plays its passes, and prints the report."""

from pathlib import Path

from attrs import evolve

from langstage_lsp.cli import exits
from langstage_lsp.cli.attendant import attended
from langstage_lsp.cli.commands.env_check import env_check
from langstage_lsp.cli.commands.init import init
from langstage_lsp.cli.output.plain import PlainView
from langstage_lsp.cli.review import ReportView, Review
from langstage_lsp.cli.session import Launch
from langstage_lsp.cli.workflow_arguments import chosen
from langstage_lsp.config.settings import resolve
from langstage_lsp.workflows.catalog import catalog
from langstage_lsp.workflows.workflow import Places
from langstage_lsp.workspace.files import FileProblem

_COMMANDS = {"env-check": env_check, "init": init}  # which must work with broken settings


async def run(launch: Launch) -> int:
    arguments = launch.arguments
    is_command = arguments.words and arguments.words[0] in _COMMANDS
    settings = None if is_command else resolve(launch.overrides)
    try:
        workflow, answers = chosen(arguments, catalog(settings))
    except SystemExit as leaving:  # argparse has said why
        return int(leaving.code or 0)
    if not (settings and (gather := workflow.gather)):
        return await _COMMANDS[workflow.name](launch)

    if type(launch.view) is PlainView:
        launch = evolve(launch, view=ReportView())
    repo = Path(arguments.repo).expanduser().resolve() if arguments.repo else settings.workspace
    if not repo.is_dir():
        raise exits.Problem(f"{repo} is not a folder.")
    env_file = settings.project.env_file
    try:
        task = await gather(answers, Places(repo, Path.cwd(), env_file and env_file.resolve()))
    except FileProblem as error:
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
        async with attended(session, driver, arguments, workflow.name, task.folder) as attendant:
            review = Review(session, driver, attendant, task)
            outcome = await review.play(workflow.title, arguments)
    return exits.BY_OUTCOME[outcome]
