"""`init`: a project's first files. It never overwrites one."""

import json
import sys
from pathlib import Path

from langstage_lsp.cli import exits
from langstage_lsp.cli.input.keyboard import Lines
from langstage_lsp.cli.output.streams import out
from langstage_lsp.cli.session import Launch
from langstage_lsp.config.langstage_toml import FILE_NAME
from langstage_lsp.config.settings import config_files

_STARTER_FILE = "agent.py"
_STARTER = '''\
"""Your agent. Saving this file reloads it, and the conversation goes on."""

from langchain.agents import create_agent

from langstage_lsp.tools import editor_tools

PROMPT = "You are a careful coding assistant. Read the code before you change it."


def graph(config):
    model = config["configurable"].get("model")
    if not model:
        raise ValueError('Set `model = "provider:name"` in langstage.toml, or pass --model.')
    return create_agent(model, editor_tools(), system_prompt=PROMPT)
'''
_TOML = """\
[agent]
# Your graph, as path/to/agent.py:name, module:name, or its name in langgraph.json.
{spec}
# A chat model, as provider:name. With no spec, the built-in coding agent runs on it.
{model}

# Values for the agent's config["configurable"].
[configurable]
"""


async def init(launch: Launch) -> int:
    arguments = launch.arguments
    folder = Path(arguments.workspace_root or "").expanduser()
    spec, model = arguments.agent_spec, arguments.model
    if arguments.starter and spec:
        raise exits.Problem("--starter writes an agent, and --agent names one. Pick one of them.")
    starter = arguments.starter or (not spec and await _wants_starter(folder))
    if starter and (folder / _STARTER_FILE).exists():
        raise exits.Problem(f"{_STARTER_FILE} already exists, so nothing was written.")
    if starter:
        spec = f"{_STARTER_FILE}:graph"
        _create(folder / _STARTER_FILE, _STARTER)
    toml = _TOML.format(
        spec=_setting("spec", spec, "agent.py:graph"),
        model=_setting("model", model, "provider:name"),
    )
    if (folder / FILE_NAME).exists():
        todo = f" Set {_setting('spec', spec, '')} under [agent] yourself." if spec else ""
        out(f"{FILE_NAME} already exists, and was left as it is.{todo}\n")
        return exits.OK
    _create(folder / FILE_NAME, toml)
    missing = "a model" if starter else None if spec else "an agent or a model"
    first = f"name {missing} in {FILE_NAME}, then run " if missing and not model else ""
    out(f"Next: {first}langstage-lsp --repl\n")
    return exits.OK


async def _wants_starter(folder: Path) -> bool:
    settled = config_files(folder, existing=True) or (folder / _STARTER_FILE).exists()
    if settled or not (sys.stdin and sys.stdin.isatty()):
        return False
    try:
        answer = await Lines().answer(f"Write a starter agent, {_STARTER_FILE}? [y/N] ")
    except EOFError:
        return False
    return answer.strip().lower() in ("y", "yes")


def _setting(name: str, value: str | None, example: str) -> str:
    return f"{'' if value else '# '}{name} = {json.dumps(value or example, ensure_ascii=False)}"


def _create(path: Path, text: str) -> None:
    create(path, text)
    out(f"Wrote {path}\n")


def create(path: Path, text: str) -> None:
    """Writes a file that must not exist yet."""
    try:
        with path.open("x", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise exits.Problem(f"{path} was not written: {error.strerror}.") from None
