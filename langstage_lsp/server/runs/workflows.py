"""Lists the workflows, and turns a user's answers into the command that a terminal runs."""

import sys
from pathlib import Path

from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.settings import Settings
from langstage_lsp.conversations.answers import BadAnswer
from langstage_lsp.protocol import params as p
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.server.app import Server
from langstage_lsp.workflows import guide
from langstage_lsp.workflows.catalog import catalog
from langstage_lsp.workflows.workflow import Workflow

_PROGRAM = (sys.executable, "-P", "-m", "langstage_lsp")
_MAX_ARGUMENT_BYTES = 30_000 if sys.platform == "win32" else 120_000
_AGENT_FLAGS = ("-a", "--agent", "--demo")


def register(server: Server) -> None:
    def known() -> dict[str, Workflow]:
        server.host.agent.refresh()
        try:
            return catalog(server.host.agent.settings)
        except ConfigError as error:
            raise Refusal("agentFailed", str(error)) from None

    @server.feature("langstage/workflows")
    def workflows(_: p.Empty) -> p.WorkflowsResult:
        return p.WorkflowsResult([guide.described(workflow) for workflow in known().values()])

    @server.feature("langstage/command")
    def command(params: p.CommandParams) -> p.Command:
        try:
            words = _words(params, known())
        except BadAnswer as error:
            raise Refusal("badAnswer", str(error)) from None
        if any(len(word.encode(errors="replace")) > _MAX_ARGUMENT_BYTES for word in words):
            raise Refusal("tooLarge", "That is too long for a command line. Put it in a file.")
        agent = server.host.agent
        shared = _shared_flags(agent.settings, params, words) if agent.settings else []
        return p.Command([*_PROGRAM, *shared, *words], str(agent.home))


def _words(params: p.CommandParams, workflows: dict[str, Workflow]) -> list[str]:
    if params.raw is not None:
        words = guide.typed(params.raw, workflows)
    elif params.name is None:
        raise JsonRpcInvalidParams("Invalid params. name or raw: is required")
    elif params.name not in workflows:
        raise BadAnswer(f"There is no workflow called {params.name!r}.")
    else:
        words = guide.arguments(workflows[params.name], params.answers or {})
    if params.folder and words[0] == "run":
        words.insert(1, f"--repo={Path(to_fs_path(params.folder) or params.folder)}")
    return words


def _shared_flags(settings: Settings, params: p.CommandParams, words: list[str]) -> list[str]:
    """The editor's own settings, which the run cannot read for itself. Typed flags come later."""
    if "init" in words[:3] and params.name in (None, "init"):
        return []
    theirs = {k: v.value for k, v in settings.values.items() if v.source != "langstage.toml"}
    flags = []
    if not any(word.partition("=")[0] in _AGENT_FLAGS for word in words):
        if "demo" in theirs:
            flags.append(f"--demo={theirs['demo']}")
        elif "agent_spec" in theirs:
            flags.append(f"--agent={theirs['agent_spec']}")
    if model := (params.name != "env-check" and params.model) or theirs.get("model"):
        flags.append(f"--model={model}")
    if settings.values["workspace_root"].source in ("env", "flag"):
        flags.append(f"--workspace={settings.workspace}")
    return flags
