"""`run env-check`: whether a workflow could run here. It loads the agent, and sends it nothing."""

import os
import platform
import sys
from pathlib import Path

from langstage_lsp import __version__
from langstage_lsp.cli import exits
from langstage_lsp.cli.output.streams import out
from langstage_lsp.cli.session import Launch
from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.settings import resolve
from langstage_lsp.conversations.supervisor import AgentFailed
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.runs.address import VARIABLE
from langstage_lsp.workflows import inputs
from langstage_lsp.workflows.catalog import catalog
from langstage_lsp.workspace.files import FileProblem

Verdict = tuple[str, str]


async def env_check(launch: Launch) -> int:
    socket = os.environ.get(VARIABLE)
    checks: dict[str, Verdict] = {
        "langstage-lsp": ("ok", __version__),
        "python": ("ok", f"{platform.python_version()} at {sys.executable}"),
        "workflows": _workflows(launch),
        "agent": await _agent(launch),
        "git": await _program("git", "code-review and pr-review need it."),
        "gh": await _program("gh", "Only pr-review needs it."),
        "editor": ("ok", socket)
        if socket
        else ("note", f"{VARIABLE} is not set in this terminal."),
    }
    for name, (status, detail) in checks.items():
        as_json = dumps({"type": "check", "name": name, "status": status, "detail": detail})
        out(f"{as_json}\n" if launch.arguments.json else f"{status:<6}{name:<15}{detail}\n")
    return exits.FAILED if any(status == "fail" for status, _ in checks.values()) else exits.OK


def _workflows(launch: Launch) -> Verdict:
    try:
        return "ok", ", ".join(catalog(resolve(launch.overrides)))
    except ConfigError as error:
        return "fail", str(error)


async def _agent(launch: Launch) -> Verdict:
    try:
        async with launch.host(temporary=True) as host, host.agent.use():
            return "ok", f"{host.agent.label} loads"
    except AgentFailed as failed:
        return "fail", str(failed)


async def _program(name: str, needed: str) -> Verdict:
    try:
        version = await inputs.output(name, "--version", folder=Path.cwd())
    except FileProblem as error:
        return "note", f"{error} {needed}"
    return "ok", version.partition("\n")[0]
