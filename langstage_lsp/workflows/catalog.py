"""Every workflow of a project: the built-in ones, and those under [workflows] in langstage.toml."""

from langstage_lsp.config import files, langstage_toml
from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.settings import Settings
from langstage_lsp.workflows.configured import Wrong, own_workflow, ticket_command
from langstage_lsp.workflows.reviews import reviews
from langstage_lsp.workflows.workflow import Workflow

_COMMANDS = [
    Workflow("env-check", "Check Environment", "Check the settings, the agent, git and gh."),
    Workflow("init", "Initialize Config", "Write a langstage.toml."),
]


def catalog(settings: Settings | None, unsaved: str | None = None) -> dict[str, Workflow]:
    """By name. Raises a ConfigError that gives the file and line, in `unsaved` if that is given."""
    table = dict(settings.get("workflows", {})) if settings else {}
    try:
        built_in = [*reviews(ticket_command(table.pop("ticket-review", {}))), *_COMMANDS]
        workflows = {workflow.name: workflow for workflow in built_in}
        for name, entry in table.items():
            if name in workflows:
                raise Wrong(f"workflows.{name}", "is built in: give yours another name")
            workflows[name] = own_workflow(name, entry)
    except Wrong as wrong:
        assert settings
        path = settings.home / langstage_toml.FILE_NAME
        line = langstage_toml.line_of(unsaved or files.read(path) or "", wrong.key)
        raise ConfigError(str(wrong), path, line) from None
    return workflows
