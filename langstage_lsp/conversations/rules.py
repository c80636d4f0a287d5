"""Always-allow rules: which ones an action offers, and whether a stored one covers it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import evolve

from langstage_lsp.conversations.decisions import Decided
from langstage_lsp.conversations.proposals import actions_of, each_action
from langstage_lsp.conversations.protected import Protected
from langstage_lsp.conversations.supervisor import Supervisor
from langstage_lsp.protocol.codec import dumps
from langstage_lsp.protocol.effects import Effect
from langstage_lsp.protocol.frames import ActionRequest
from langstage_lsp.protocol.params import Rule
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.protocol.values import readable
from langstage_lsp.storage.records import Record
from langstage_lsp.storage.rules import StoredRules

# Of another tool we know only its name and its arguments' names.
_RUNS_CODE = re.compile("command|cmd|script(?!ion)|code|argv|shell|bash|exec|repl$", re.IGNORECASE)
_NAMES_FILE = re.compile("path|file|dir|folder|source|src|dest|dst|target", re.IGNORECASE)
_WORD = re.compile(r"""[^\s'"`;|&<>()=,]+""")
_MAX_WORDS = 200


class Rules:
    def __init__(self, folder: Path | None, agent: Supervisor) -> None:
        self._store = StoredRules(folder)
        self._agent = agent

    def all(self) -> list[Rule]:
        return self._store.all()

    def revoke(self, id: str) -> None:
        if not self._store.remove(readable(id)):
            raise Refusal("unknownRule", f"There is no rule called {id!r}.")

    def offer(self, questions: list[Question]) -> list[Question]:
        """The same questions, with `rule` set on each action that a rule could cover."""
        return list(map(self._offered, questions))

    def allows(self, record: Record, question: Question) -> bool:
        """Whether stored rules cover every action of an offered question."""
        actions = actions_of(question)
        return bool(actions) and all(
            request.rule and self._store.covers(_subject(request, effect), record.id)
            for request, effect in actions
        )

    def check(self, decided: Decided) -> None:
        """Refuses an `always` that was not offered."""
        offered = [d for request, _, d in each_action(decided) if d.always and request.rule]
        wanted = [d for _, decisions in decided for d in decisions if d.always]
        if any(decision.type != "approve" for decision in wanted):
            raise Refusal("badDecision", "Only an approval can be given `always`.")
        if len(offered) < len(wanted):
            raise Refusal("badDecision", "No rule can cover this action. Approve it just once.")

    def remember(self, record: Record, decided: Decided) -> None:
        """Called once the decisions have been accepted."""
        for request, effect, decision in each_action(decided):
            if decision.always and request.rule:
                conversation = record.id if decision.always == "conversation" else None
                self._store.add(_subject(request, effect), conversation, request.rule)

    def forget(self, record: Record) -> None:
        """The conversation is being deleted."""
        self._store.remove_conversation(record.id)

    def close(self) -> None:
        self._store.close()

    def _offered(self, question: Question) -> Question:
        if question.shape == "breakpoint" or not question.frame.action_requests:
            return question
        protected = Protected(self._agent)
        requests = [
            evolve(request, rule=readable(self._description(request, effect)))
            if "approve" in request.allowed_decisions and _coverable(request, effect, protected)
            else request
            for request, effect in actions_of(question)
        ]
        return evolve(question, frame=evolve(question.frame, action_requests=requests))

    def _description(self, request: ActionRequest, effect: Effect | None) -> str:
        if effect and effect.kind == "command":
            folder = "the workspace's root" if effect.name == "." else effect.name
            return f"the command `{effect.command}` in {folder}"
        if effect is None and _runs_code(request):
            return f"{request.action} with exactly {dumps(request.args)}"
        return request.action


def _subject(request: ActionRequest, effect: Effect | None) -> str:
    """A rule for files in an agent's state does not carry over to files on disk."""
    if effect and effect.kind == "command":
        return dumps(["command", effect.command, effect.path])
    if effect is None and _runs_code(request):
        args = request.args
        return dumps([request.action, sorted(args.items()) if isinstance(args, dict) else args])
    return dumps(["on disk" if effect and effect.path else "tool", request.action])


def _coverable(request: ActionRequest, effect: Effect | None, protected: Protected) -> bool:
    if effect and effect.kind == "command":
        return not _mentions_protected(effect.command or "", effect.name, protected)
    if effect:
        return not (effect.private or (effect.path and protected.covers(effect.path)))
    if request.action in ("write_file", "edit_file"):  # nothing is known of what it changes
        return False
    if _runs_code(request):
        return not _mentions_protected(" ".join(_strings(request.args)), ".", protected)
    args = request.args if isinstance(request.args, dict) else {}
    named = _strings([value for name, value in args.items() if _NAMES_FILE.search(name)])
    return not any(map(protected.covers, named))


def _mentions_protected(command: str, folder: str, protected: Protected) -> bool:
    words = set(_WORD.findall(command))
    paths = (str(Path(folder, word)) for word in words)
    return len(words) > _MAX_WORDS or any(map(protected.names, paths))


def _runs_code(request: ActionRequest) -> bool:
    names = request.args if isinstance(request.args, dict) else ()
    return any(map(_RUNS_CODE.search, [request.action, *names]))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
