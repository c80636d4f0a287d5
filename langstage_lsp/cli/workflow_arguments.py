"""The words of `run` that the main parser left alone: a workflow's name and its parameters."""

import argparse
from typing import Any

from langstage_lsp.cli.arguments import Parser, text
from langstage_lsp.cli.output.streams import out
from langstage_lsp.conversations.answers import BadAnswer, from_text
from langstage_lsp.workflows import guide
from langstage_lsp.workflows.workflow import Workflow, flag


def chosen(
    arguments: argparse.Namespace, workflows: dict[str, Workflow]
) -> tuple[Workflow, dict[str, Any]]:
    """With its answers. Like argparse, this raises SystemExit after help or an error."""
    words: list[str] = arguments.words
    if arguments.help and not words:
        listed = "".join(f"  {w.name:<16}{w.description}\n" for w in workflows.values())
        out(f"{arguments.parser.format_help()}\nworkflows:\n{listed}")
        raise SystemExit
    places = [at for each in workflows.values() if (at := _place(each, words)) is not None]
    if not places:
        arguments.parser.error(f"name one of these workflows: {', '.join(workflows)}")
    at = max(places)  # `--base init code-review` names a branch, and then a workflow
    workflow, own = workflows[words[at]], words[:at] + words[at + 1 :]
    return workflow, _answers(workflow, ["--help"] if arguments.help else own)


def _place(workflow: Workflow, words: list[str]) -> int | None:
    """Where its name is, if only flags and their values come before that."""
    with_value = {flag(each) for each in workflow.parameters if each.kind != "boolean"}
    numbered = enumerate(words)
    for at, word in numbered:
        if word in with_value:
            next(numbered, None)
        elif word == "--" or not word.startswith("-"):
            return at if word == workflow.name else None
    return None


def _answers(workflow: Workflow, words: list[str]) -> dict[str, Any]:
    parser = _parser(workflow)
    given = vars(parser.parse_args(words))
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
