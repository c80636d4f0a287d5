"""Guided commands: the questions that an editor asks, and the arguments that the answers make."""

import shlex
import sys
from typing import Any

from langstage_lsp.conversations.answers import BadAnswer, check_answers
from langstage_lsp.protocol import params
from langstage_lsp.protocol.forms import FormQuestion
from langstage_lsp.workflows.workflow import Workflow, flag

_QUALITIES = {"Standard": [], "Fast": ["--fast"]} | {
    f"Refine {passes}": [f"--refine={passes}"] for passes in range(2, 6)
}
_QUALITY = FormQuestion("quality", "single_choice", "Quality", list(_QUALITIES), default="Standard")
_MODES = {"-m", "--message", "--prompt", "-c", "--continue"}  # whose text may be a workflow's name


def described(workflow: Workflow) -> params.Workflow:
    questions = [*workflow.parameters, *([_QUALITY] if workflow.gather else [])]
    return params.Workflow(workflow.name, workflow.title, workflow.description, questions)


def checked(workflow: Workflow, questions: list[FormQuestion], given: Any) -> dict[str, Any]:
    answers = check_answers(questions, given)
    if sum(bool(answers.get(id)) for id in workflow.exclusive) > 1:
        raise BadAnswer(f"Give only one of {' and '.join(workflow.exclusive)}.")
    return answers


def arguments(workflow: Workflow, given: dict[str, Any]) -> list[str]:
    """Whatever an answer holds, it is never taken for a flag."""
    answers = checked(workflow, described(workflow).parameters, given)
    words = ["run", workflow.name, *_QUALITIES[answers.get("quality", "Standard")]]
    for parameter in workflow.parameters:
        answer, name = answers.get(parameter.id), flag(parameter)
        if parameter.id == workflow.positional or answer in (None, parameter.default):
            continue
        if parameter.kind == "boolean":
            words.append(name if answer else name.replace("--", "--no-", 1))
        else:
            values = answer if isinstance(answer, list) else [answer]
            words += [f"{name}={value}" for value in values or [""]]
    if workflow.positional:
        words += ["--", answers[workflow.positional]]
    return words


def typed(raw: str, workflows: dict[str, Workflow]) -> list[str]:
    """Quotes group words, and nothing is expanded. `run` may be left out before a workflow."""
    lexer = shlex.shlex(raw, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = "" if sys.platform == "win32" else "\\"
    try:
        words = list(lexer)
    except ValueError as error:
        raise BadAnswer(f"These arguments cannot be read: {error}.") from None
    words = words[1:] if words[:1] == ["langstage-lsp"] else words
    if not words:
        raise BadAnswer("Type the arguments, such as: run code-review --staged")
    named = next((word for word in words if word == "run" or word in workflows), None)
    leads = named == words[0] or (words[0].startswith("-") and not _MODES & set(words))
    if named in workflows and named != "init" and leads:
        return ["run", *words]
    return words
