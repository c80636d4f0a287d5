"""Asks the user before an operation, and runs what they approved exactly once."""

import contextlib
import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from attrs import evolve
from langchain_core.runnables import ensure_config
from langgraph.errors import GraphInterrupt
from langgraph.types import interrupt

from langstage_lsp.protocol.digests import digest
from langstage_lsp.protocol.effects import Verdict
from langstage_lsp.worker.approvals import Approvals, Preview, current_approvals
from langstage_lsp.workspace.files import FileProblem

_REMEMBERED = 256


class _Decided(NamedTuple):
    asked_here: bool
    outcome: Future[Any]


# By ticket. A node that holds several calls runs them all again after each one's pause.
_decided: dict[str, _Decided] = {}
_decided_lock = threading.Lock()


class Operation(ABC):
    """A call's checked arguments. Two are equal if they would do the same to `path`."""

    path: Path
    capability: ClassVar[str]
    verbs: ClassVar[list[str]] = ["approve", "edit", "reject"]

    @abstractmethod
    def question(self) -> str | None:
        """What to ask, if anything. Raises a FileProblem if there is no point in asking."""

    @abstractmethod
    def preview(self) -> Preview: ...

    @abstractmethod
    def run(self, verdict: Verdict | None) -> Any: ...


Build = Callable[[dict[str, Any]], Operation]


def require(capability: str) -> None:
    granted = ensure_config().get("configurable", {}).get("capabilities")
    if granted is not None and capability not in granted:
        raise FileProblem(
            f"This run does not have the `{capability}` capability, so nothing was done. "
            "The user can grant it with --capabilities."
        )


def perform(tool: str, args: dict[str, Any], build: Build) -> Any:
    operation = build(args)
    require(operation.capability)
    approvals = current_approvals.get()
    if approvals is None:
        return _carry_out(_ask_other_host(tool, args, operation), operation, build)
    task = ensure_config().get("configurable", {}).get("checkpoint_ns")
    ticket = approvals.ticket(digest(json.dumps([task, tool, args], sort_keys=True).encode()))
    verdict = approvals.take(lambda given: ticket == given.ticket)
    verdict = verdict or approvals.take(lambda given: _cleared(given, tool, operation, build))
    decided = _start(ticket, verdict) if verdict else _decided.get(ticket)
    if decided is None:
        if question := operation.question():
            _pause(approvals, ticket, _request(tool, args, operation, question), operation)
        return operation.run(None)
    if decided.asked_here:
        with contextlib.suppress(GraphInterrupt):  # or the node's next question gets our answer
            interrupt(None)
    if verdict:
        _settle(decided.outcome, lambda: _carry_out(verdict, operation, build))
    return decided.outcome.result()


def _cleared(verdict: Verdict, tool: str, operation: Operation, build: Build) -> bool:
    """Whether the user has just approved this very call at the agent's own gate."""
    try:
        return verdict.ticket is None and verdict.tool == tool and build(verdict.args) == operation
    except FileProblem:
        return False


def _request(tool: str, args: dict[str, Any], operation: Operation, question: str) -> Any:
    """LangChain's HITLRequest, which any host of LangGraph can show."""
    return {
        "action_requests": [{"name": tool, "args": args, "description": question}],
        "review_configs": [{"action_name": tool, "allowed_decisions": operation.verbs}],
    }


def _pause(approvals: Approvals, ticket: str, request: Any, operation: Operation) -> None:
    def preview() -> Preview:
        made = operation.preview()
        return evolve(made, effect=evolve(made.effect, ticket=ticket))

    try:
        while True:  # LangGraph hands out answers in order, and any that it has are for others
            interrupt(request)
    except GraphInterrupt as pause:
        (action,) = request["action_requests"]
        approvals.note(pause.args[0][0].id, action["name"], action["args"], preview)
        raise


def _ask_other_host(tool: str, args: dict[str, Any], operation: Operation) -> Verdict | None:
    if (question := operation.question()) is None:
        return None
    if "checkpoint_ns" not in ensure_config().get("configurable", {}):
        raise FileProblem("This needs the user's approval, which only a running graph can ask for.")
    (decision,) = interrupt(_request(tool, args, operation, question))["decisions"]
    if decision["type"] == "edit":
        return Verdict(tool, decision["edited_action"]["args"], approved=True, amended=True)
    return Verdict(tool, args, decision["type"] == "approve", message=decision.get("message"))


def _carry_out(verdict: Verdict | None, operation: Operation, build: Build) -> Any:
    if verdict and not verdict.approved:
        reason = f" They said: {verdict.message}" if verdict.message else ""
        raise FileProblem(f"The user rejected this, so nothing was done. Do not retry it.{reason}")
    if verdict and verdict.amended:
        operation = build(verdict.args)
    elif verdict and verdict.path not in (None, str(operation.path)):
        raise FileProblem("A link changed after the user was asked, so nothing was done.")
    return operation.run(verdict)


def _start(ticket: str, verdict: Verdict) -> _Decided:
    with _decided_lock:
        decided = _decided[ticket] = _Decided(verdict.ticket is not None, Future())
        if len(_decided) > _REMEMBERED:
            del _decided[next(iter(_decided))]
        return decided


def _settle(outcome: Future[Any], work: Callable[[], Any]) -> None:
    try:
        outcome.set_result(work())
    except FileProblem as problem:
        outcome.set_exception(FileProblem(str(problem)))  # without the frames, which hold files
    finally:
        if not outcome.done():
            outcome.set_exception(FileProblem("This call was cut off. It may have run in part."))
