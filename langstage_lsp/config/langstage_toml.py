"""The keys of `langstage.toml`, and the check of a file against them."""

import difflib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import frozen

from langstage_lsp.config.files import ConfigError
from langstage_lsp.protocol.values import MAX_DEPTH, jsonable, too_deep

FILE_NAME = "langstage.toml"


@frozen
class Key:
    setting: str
    kind: type
    help: str


KEYS = {
    "agent.spec": Key(
        "agent_spec",
        str,
        "Your agent: `path/to/agent.py:name`, `module:name`, or a graph's name in langgraph.json.",
    ),
    "agent.model": Key(
        "model",
        str,
        "`provider:name`. With no other agent, the built-in coding agent runs on this model.",
    ),
    "agent.url": Key("url", str, "The address of a LangGraph Server."),
    "agent.graph": Key("graph", str, "The graph or assistant to use on that server."),
    "agent.agui_url": Key("agui_url", str, "The address of an AG-UI endpoint."),
    "workspace.root": Key(
        "workspace_root", str, "The agent's current directory, inside this file's folder."
    ),
    "storage.checkpoints": Key(
        "checkpoints", str, "A `postgresql://` address at which to keep the agent's memory."
    ),
    "debug": Key("debug", bool, "Print tracebacks in the terminal."),
    "configurable": Key(
        "configurable", dict, 'Values for the agent\'s `config["configurable"]` and its context.'
    ),
    "workflows": Key("workflows", dict, "Your own workflows for `langstage-lsp run`, by name."),
}
TABLES = {key.partition(".")[0] for key in KEYS if "." in key}
_MAX_PROBLEMS = 20
_KINDS = {str: "text in quotes", bool: "true or false", dict: "a table"}


def parse(text: str, path: Path) -> dict[str, Any]:
    """The file's values, by the name of their setting."""
    values, problems = examine(text, path)
    if problems:
        raise problems[0]
    return values


def examine(text: str, path: Path) -> tuple[dict[str, Any], list[ConfigError]]:
    """The values that are right, and the first few problems. Raises if this is not TOML."""
    values, problems = {}, list[ConfigError]()
    for name, value in _entries(_document(text, path)):
        if len(problems) == _MAX_PROBLEMS:
            break
        if problem := _problem(name, value):
            problems.append(ConfigError(problem, path, line_of(text, name)))
        else:
            values[KEYS[name].setting] = jsonable(value)
    return values, problems


def line_of(text: str, name: str) -> int | None:
    """The line that sets a dotted key, which tomllib does not record."""
    start = 0
    for part in name.split("."):
        pattern = rf"""^[^#\n]*?(?<![\w-])["']?{re.escape(part)}["']?[ \t]*[=.\]]"""
        found = re.compile(pattern, re.MULTILINE).search(text, start)
        if not found:
            return None
        start = found.start()
    return text.count("\n", 0, start) + 1


def _document(text: str, path: Path) -> dict[str, Any]:
    try:
        if not too_deep(document := tomllib.loads(text)):
            return document
    except RecursionError:
        pass
    except ValueError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise ConfigError(
            str(error), path, int(line[1]) if line else text.count("\n") + 1
        ) from None
    raise ConfigError(f"values nest at most {MAX_DEPTH} deep", path)


def _entries(document: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        if name in TABLES and isinstance(value, dict):
            yield from ((f"{name}.{inner}", item) for inner, item in value.items())
        else:
            yield name, value


def _problem(name: str, value: Any) -> str | None:
    if name in TABLES:
        return f"`{name}` must be a table: write [{name}] above its keys"
    if name not in KEYS:
        return f"unknown key `{name}`. Did you mean `{_nearest(name)}`?"
    if not isinstance(value, KEYS[name].kind):
        return f"`{name}` must be {_KINDS[KEYS[name].kind]}"
    return None


def _nearest(name: str) -> str:
    name = name.lower()
    misplaced = [key for key in KEYS if key.split(".")[-1] == name.split(".")[-1]]
    return (misplaced or difflib.get_close_matches(name, [*KEYS, *TABLES], n=1, cutoff=0))[0]
