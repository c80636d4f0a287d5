"""The command line. It imports nothing slow, because the language server starts through it."""

import argparse
import sys
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

from langstage_lsp.cli import exits

_SETTINGS = ("agent_spec", "workspace_root", "model", "demo", "debug")
_DEMOS = ("echo", "tools")
_DESCRIPTION = """\
Chat with your own LangGraph agent. With no command or mode, this serves the Language Server
Protocol on standard input and output."""
_EPILOG = "Exit codes: 0 done, 1 failed, 2 paused for a decision, 64 bad arguments, 130 stopped."


class Command(NamedTuple):
    """`name` is `module:function` in cli/commands, an async function from a Launch to an exit code.

    One that `runs_agent` gets a worker started early. One that `draws` gets the terminal's view.
    """

    name: str
    runs_agent: bool = False
    draws: bool = False

    @property
    def handler(self) -> str:
        return f"langstage_lsp.cli.commands.{self.name}"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:  # argparse's own code, 2, means "paused" here
        from langstage_lsp.cli.output.text import harmless

        self.exit(exits.USAGE, harmless(f"{self.prog}: {message}. See {self.prog} --help.\n"))


def parse(words: list[str]) -> argparse.Namespace:
    """`command` is None when the language server is wanted."""
    parser = Parser(prog="langstage-lsp", description=_DESCRIPTION, epilog=_EPILOG)
    _add_modes(parser)
    _add_options(parser, default=None)
    commands = _add_commands(parser)
    arguments = _with_words(parser, _with_demo_named(words, commands))
    if arguments.demo and arguments.agent_spec:
        parser.error("--demo and --agent both name an agent: give one of them")
    modes = _modes(arguments)
    if arguments.version or arguments.show_config:  # these describe whatever else is asked for
        arguments.command = Command("config:version" if arguments.version else "config:show")
    elif len(modes) > 1:
        parser.error(f"{' and '.join(modes)} cannot be used together")
    else:
        arguments.command = next(iter(modes.values()), None)
    return arguments


def flags(arguments: argparse.Namespace) -> dict[str, Any]:
    """The flags that are settings, by the name of their setting."""
    granted = arguments.capabilities and {"capabilities": arguments.capabilities}
    return {name: getattr(arguments, name) for name in _SETTINGS} | {"configurable": granted}


def _with_demo_named(words: list[str], commands: list[str]) -> list[str]:
    """A bare `--demo` would take the command or workflow after it for the demo's name."""
    for index, (word, following) in enumerate(pairwise(words)):
        if word == "--":
            break
        in_run = "run" in words[:index] and following not in _DEMOS
        if word == "--demo" and (following in commands or in_run):
            return [*words[:index], "--demo=echo", *words[index + 1 :]]
    return words


def _with_words(parser: Parser, words: list[str]) -> argparse.Namespace:
    """Workflows are known only once langstage.toml is read, so `run` keeps its other `words`."""
    end = words.index("--") if "--" in words and "run" in words else len(words)
    arguments, unknown = parser.parse_known_args(words[:end])
    if arguments.subcommand != "run":
        return parser.parse_args(words)
    arguments.words = unknown + words[end:]
    return arguments


def _modes(arguments: argparse.Namespace) -> dict[str, Command | None]:
    message, resume = arguments.message is not None, arguments.resume is not None
    repl = Command("repl:repl", runs_agent=True, draws=True)
    once = Command("once:message", runs_agent=True, draws=True)
    asked = [
        ("--stdio", arguments.stdio, None),
        ("--selfcheck", arguments.selfcheck, Command("once:selfcheck", runs_agent=True)),
        ("--message", message and not arguments.selfcheck, once),
        ("--repl", arguments.repl, repl),
        ("--continue", resume and (arguments.selfcheck or not (message or arguments.repl)), repl),
        (arguments.subcommand, arguments.subcommand, arguments.command),
    ]
    return {name: command for name, given, command in asked if given}


def _add_modes(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("modes").add_argument
    add("--repl", action="store_true", help="chat in this terminal")
    add(
        "-c",
        "--continue",
        dest="resume",
        nargs="?",
        const="",
        type=text,
        metavar="NAME",
        help="continue the latest conversation, or the one with this title or id",
    )
    add(
        "-m",
        "--message",
        "--prompt",
        type=text,
        metavar="TEXT",
        help="run one turn and print the reply; - reads the text from standard input",
    )
    add("--selfcheck", "--smoke", action="store_true", help="check that the agent runs a turn")
    add("--show-config", action="store_true", help="print each setting and where it comes from")
    add("--version", action="store_true", help="print the version")
    add("--stdio", action="store_true", help="serve the Language Server Protocol")
    add("--clientProcessId", help=argparse.SUPPRESS)  # some LSP clients always pass it


def _add_options(parser: argparse.ArgumentParser, default: object) -> None:
    def add(*names: str, **details: Any) -> None:
        parser.add_argument(*names, default=default, **details)

    add("-a", "--agent", dest="agent_spec", metavar="SPEC", help="agent.py:name or module:name")
    add("--demo", nargs="?", const="echo", choices=_DEMOS, help="a keyless demo agent")
    add("--model", help="provider:name, for your agent's config or for the built-in agent")
    add("--workspace", dest="workspace_root", metavar="FOLDER", help="where the agent runs")
    add("--json", action="store_true", help="print JSON, one object a line")
    add("--traceback", "--debug", dest="debug", action="store_true", help="show tracebacks")
    add("--yes", action="store_true", help="approve every action; questions are still asked")
    add("--approval-socket", metavar="PATH", help="the socket at which an editor can answer")
    add(
        "--capabilities",
        type=_capabilities,
        metavar="LIST",
        help="what the editor tools may do, of read,edit,command; a workflow's only read",
    )


def _add_commands(parser: argparse.ArgumentParser) -> list[str]:
    parser.set_defaults(command=None)
    commands = parser.add_subparsers(dest="subcommand", title="commands", metavar="COMMAND")

    def add(name: str, command: Command, help: str, **more: Any) -> argparse.ArgumentParser:
        inner = commands.add_parser(name, help=help, description=help, **more)
        inner.set_defaults(command=command)
        _add_options(inner, default=argparse.SUPPRESS)  # or they would undo those given before
        return inner

    named: dict[str, Any] = {"type": text, "help": "a conversation's title or id"}
    init = add("init", Command("init:init"), "write a langstage.toml")
    init.add_argument("--starter", action="store_true", help="also write a starter agent.py")
    add("list", Command("stored:list_"), "list this workspace's conversations")
    export = add("export", Command("export:export"), "print a conversation as markdown")
    export.add_argument("name", nargs="?", **named)
    rename = add("rename", Command("stored:rename"), "rename a conversation")
    rename.add_argument("name", **named)
    rename.add_argument("title", type=text, help="its new title")
    delete = add("delete", Command("stored:delete"), "delete a conversation and its memory")
    delete.add_argument("name", **named)
    rules = add("rules", Command("rules:rules"), "list the actions that are always allowed")
    rules.add_argument("--revoke", metavar="ID", help="revoke this rule")
    add("graph", Command("once:graph", runs_agent=True), "print the agent's graph as Mermaid")
    run = Command("run:run", runs_agent=True, draws=True)
    _add_run(
        add("run", run, "run a workflow, such as a review", add_help=False, allow_abbrev=False)
    )
    return list(commands.choices)


def _add_run(run: argparse.ArgumentParser) -> None:
    run.set_defaults(parser=run, starter=False)
    run.usage = "%(prog)s WORKFLOW [its parameters] [options]"
    run.add_argument("-h", "--help", action="store_true", help="describe `run`, or the workflow")
    quality = run.add_mutually_exclusive_group().add_argument
    quality("--fast", action="store_true", help="only the draft, with no pass that checks it")
    quality("--refine", type=int, choices=range(2, 6), help="this many checking passes, not one")
    run.add_argument("--repo", metavar="FOLDER", help="what to review, if not the workspace")
    run.add_argument(
        "--part-size",
        type=_part_size,
        default=100_000,
        metavar="N",
        help="the most characters of input for one pass (default: %(default)s)",
    )


def _capabilities(word: str) -> list[str]:
    named = [name.strip().replace("verify", "command") for name in word.split(",")]
    if not set(named) <= {"read", "edit", "command"}:
        raise argparse.ArgumentTypeError("give some of read, edit and command, with commas between")
    return list(dict.fromkeys(["read", *named]))


def _part_size(word: str) -> int:
    if not (word.isdecimal() and int(word) >= 1000):
        raise argparse.ArgumentTypeError("give a number, 1000 or more")
    return int(word)


def text(word: str) -> str:
    """In an ASCII locale, Python hands over each byte of UTF-8 as a surrogate."""
    return word.encode(errors=sys.getfilesystemencodeerrors()).decode(errors="replace")
