"""Reads the tables under [workflows] in langstage.toml."""

import os
import re
import shlex
from functools import partial
from typing import Any, TypeVar

from attrs import frozen

from langstage_lsp.conversations.answers import BadAnswer, check_answers
from langstage_lsp.display import as_typed
from langstage_lsp.protocol.codec import ShapeError, structure
from langstage_lsp.protocol.forms import FormQuestion
from langstage_lsp.workflows import inputs
from langstage_lsp.workflows.workflow import Places, Task, Workflow

T = TypeVar("T")

RESERVED = {
    *("agent", "approval-socket", "capabilities", "debug", "demo", "fast", "help", "json"),
    *("model", "part-size", "quality", "refine", "repo", "traceback", "workspace", "yes"),
}
_NAME = r"[A-Za-z][\w-]*"
_PLACEHOLDER = re.compile(rf"\{{(\{{{_NAME}\}})\}}|\{{({_NAME})\}}")
_PARAMETER_KEYS = ("kind", "label", "options", "required", "default")


class Wrong(Exception):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"`{key}` {problem}")
        self.key = key


@frozen
class _Own:
    prompt: str
    title: str | None = None
    description: str | None = None
    parameters: dict[str, Any] | None = None


def ticket_command(entry: Any) -> list[str] | None:
    key = "workflows.ticket-review"
    command = _table(key, entry, ("command",)).get("command")
    if command is None:
        return None
    try:
        words = shlex.split(command) if isinstance(command, str) else structure(command, list[str])
    except ValueError:
        words = []
    if not words:
        raise Wrong(f"{key}.command", 'must be a program and its arguments: ["jira", "{id}"]')
    return words


def own_workflow(name: str, entry: Any) -> Workflow:
    key = f"workflows.{name}"
    _require_name(key, name)
    own = _shaped(key, _table(key, entry, ("prompt", "title", "description", "parameters")), _Own)
    entries = own.parameters or {}
    parameters = tuple(_parameter(f"{key}.parameters.{id}", id, entries[id]) for id in entries)
    if len({id.replace("_", "-") for id in entries}) < len(entries):
        raise Wrong(f"{key}.parameters", "has two names that differ only in - and _")
    if not own.prompt.strip():
        raise Wrong(f"{key}.prompt", "is empty")
    for _, id in _PLACEHOLDER.findall(own.prompt):
        if id and id not in entries:
            problem = f"uses {{{id}}}, which is no parameter. To mean the braces, double them"
            raise Wrong(f"{key}.prompt", problem)
    file_ids = [id for id in entries if entries[id].get("kind") == "file"]
    gather = partial(_gather, own.prompt, file_ids)
    return Workflow(name, own.title or name, own.description or "", parameters, gather)


def _parameter(key: str, id: str, entry: Any) -> FormQuestion:
    _require_name(key, id)
    if id.replace("_", "-") in RESERVED:
        raise Wrong(key, "has the name of one of the flags of `run`: give it another")
    kind = _table(key, entry, _PARAMETER_KEYS).get("kind", "text")
    question = _shaped(
        key, {**entry, "id": id, "kind": "text" if kind == "file" else kind}, FormQuestion
    )
    if question.kind.endswith("_choice") != bool(question.options):
        raise Wrong(key, "needs `options` if its kind is a choice, and only then")
    if question.default is not None:
        try:
            check_answers([question], {})
        except BadAnswer as error:
            raise Wrong(f"{key}.default", f"does not fit: {error}") from None
    return question


def _require_name(key: str, name: str) -> None:
    if not re.fullmatch(_NAME, name):
        raise Wrong(key, "must be named with a letter, then letters, digits, - and _")


def _table(key: str, entry: Any, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(entry, dict):
        raise Wrong(key, "must be a table")
    for name in entry:
        if name not in known:
            raise Wrong(f"{key}.{name}", f"is unknown. The keys here are {', '.join(known)}")
    return entry


def _shaped(key: str, entry: dict[str, Any], kind: type[T]) -> T:
    try:
        return structure(entry, kind)
    except ShapeError as error:
        field, _, problem = str(error).split("; ")[0].partition(": ")
        field = field.partition("[")[0]
        if field not in entry:
            raise Wrong(key, f"needs a `{field}`") from None
        raise Wrong(f"{key}.{field}", problem + (", file" if field == "kind" else "")) from None


async def _gather(prompt: str, file_ids: list[str], answers: dict[str, Any], at: Places) -> Task:
    def fill(found: re.Match[str]) -> str:
        return found[1] or as_typed(answers.get(found[2]))

    names = [answers[id] for id in file_ids if answers.get(id)]
    texts = [f"{n}:\n{inputs.read_file(at.typed_in / os.path.expanduser(n))}" for n in names]
    return Task(_PLACEHOLDER.sub(fill, prompt), "\n".join(texts) or None, at.project)
