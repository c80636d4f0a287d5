"""Turns AG-UI events into frames, for an endpoint and for a hosted agent alike."""

import json
import time
import uuid
from typing import Any

import jsonpatch
from attrs import Factory, define

from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.values import jsonable, readable
from langstage_lsp.worker.agui import interrupts
from langstage_lsp.worker.agui.history import Json
from langstage_lsp.worker.agui.raw import RawEvents
from langstage_lsp.worker.agui.shown import Shown, text_of
from langstage_lsp.worker.run import Run

_ADAPTERS_OWN = ("PredictState", "manually_emit_")


@define
class _Call:
    name: str
    message: str
    parent: str | None
    pieces: list[str] = Factory(list)


class Events:
    """A run has ended once it has `finished` or has an `error`. Unknown events are skipped."""

    def __init__(self, run: Run, earlier: list[Json], state: Any) -> None:
        self.state = state
        self.interrupts: list[Json] = []
        self.finished = False
        self.error: str | None = None
        self._run = run
        self._earlier = earlier
        self._shown = Shown(run, earlier)
        self.translator = self._shown.translator
        self._raw = RawEvents(self._shown)
        self._snapshot: list[Json] | None = None
        self._forgotten = False
        self._calls: dict[str, _Call] = {}
        self._latest: dict[str, str] = {}  # a chunk may leave out the id of the one before
        self._subagents: dict[str | None, str | None] = {}
        self._steps: dict[tuple[str | None, str], tuple[str, float]] = {}

    def messages(self) -> list[Json]:
        if self._forgotten:
            return self._earlier
        if self.finished and self._snapshot is not None:
            return [message for message in self._snapshot if message["role"] != "activity"]
        return [*self._earlier, *self._shown.messages()]

    def feed(self, event: Json) -> None:
        kind = event["type"]
        parent = self._subagents.get(event.get("subagentRunId"))
        if kind != "TOOL_CALL_CHUNK" and "call" in self._latest:
            self._show_call(self._latest.pop("call"))
        if kind.startswith(("TEXT_", "TOOL_")):
            self._snapshot = None  # it is out of date
            if not self._raw.covers(event):
                parent = parent or self._raw.parent_of(event.get("rawEvent"))
                (self._on_text if kind.startswith("TEXT_") else self._on_tool)(kind, event, parent)
        elif kind.startswith(("REASONING_MESSAGE_", "THINKING_TEXT_")):
            if not self._raw.reads_models:
                id = self._id("reasoning", event.get("messageId"))
                self._shown.say(id, event.get("delta") or "", parent, reasoning=True)
        elif kind.startswith("STEP_"):
            self._on_step(kind, readable(event["stepName"]), parent)
        elif kind in ("RUN_FINISHED", "RUN_ERROR"):
            self._on_end(kind, event)
        elif kind.startswith("STATE_") and not event.get("subagentRunId"):
            self._on_state(event)
        elif kind == "MESSAGES_SNAPSHOT":
            self._on_messages(event["messages"])
        elif kind == "RAW":
            self._raw.feed(event.get("event"))
        elif kind == "CUSTOM":
            self._on_custom(event, parent)
        elif kind == "SUBAGENT_STARTED" and (call := event.get("parentToolCallId")):
            self._subagents[event["subagentRunId"]] = readable(call)

    def _id(self, kind: str, given: str | None) -> str:
        self._latest[kind] = readable(given or self._latest.get(kind) or uuid.uuid4().hex)
        return self._latest[kind]

    def _on_text(self, kind: str, event: Json, parent: str | None) -> None:
        id = self._id("text", event.get("messageId"))
        if (event.get("role") or "assistant") != "assistant":
            self._shown.hide(id)
        self._shown.say(id, event.get("delta") or "", parent)

    def _on_tool(self, kind: str, event: Json, parent: str | None) -> None:
        before = self._latest.get("call")
        id = self._id("call", event.get("toolCallId")) if kind.endswith("CHUNK") else None
        if before and before != id:
            self._show_call(before)
        id = id or readable(event["toolCallId"])
        if event.get("toolCallName") and id not in self._calls:
            message = event.get("parentMessageId") or self._calls_message()
            self._calls[id] = _Call(event["toolCallName"], message, parent)
        if kind == "TOOL_CALL_RESULT":
            self._show_call(id)
            failed = id in self._raw.failed or bool(event.get("error"))
            self._shown.result(id, text_of(event["content"]), failed, event.get("messageId"))
            self._latest.pop("calls", None)
        elif call := self._calls.get(id):
            call.pieces.append(event.get("delta") or "")
            # LangGraph's adapter may have dropped some arguments, which a snapshot will bring.
            if kind == "TOOL_CALL_END" and (_is_whole(call) or not self._steps):
                self._show_call(id)

    def _calls_message(self) -> str:
        """Calls made together belong in one message, or a model would refuse the history."""
        return self._id("calls", None)

    def _show_call(self, id: str) -> None:
        if call := self._calls.pop(id, None):
            args = interrupts.arguments("".join(call.pieces))
            self._shown.call(id, call.name, args, call.message, call.parent)

    def _on_step(self, kind: str, name: str, parent: str | None) -> None:
        if kind == "STEP_STARTED" and name != "__end__":
            self._shown.node = name
            id, _ = self._steps[parent, name] = uuid.uuid4().hex, time.monotonic()
            self._run.emit(f.NodeStart(id, name, parent))
        elif step := self._steps.pop((parent, name), None):
            took = round((time.monotonic() - step[1]) * 1000)
            self._run.emit(f.NodeEnd(step[0], name, took, parent))

    def _on_state(self, event: Json) -> None:
        before = _todos(self.state)
        if event["type"] == "STATE_SNAPSHOT":
            self.state = event.get("snapshot")
        else:
            try:
                self.state = jsonpatch.apply_patch(self.state, event["delta"])
            except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException):
                return  # the protocol lets the next snapshot put that right
        if _todos(self.state) != before:
            self._shown.todos(_todos(self.state))

    def _on_messages(self, snapshot: list[Json]) -> None:
        self._snapshot, shown = snapshot, self._shown
        if self._has_forgotten(snapshot):
            self._forgotten = True
            self.error = "it is no longer waiting for this answer. Was it restarted? Ask again."
            return
        for message in shown.news_in(snapshot):
            id, text = message["id"], text_of(message.get("content"))
            parent = self._subagents.get(message.get("subagentRunId"))
            if message["role"] == "tool":
                shown.result(message["toolCallId"], text, bool(message.get("error")), id)
            elif message["role"] == "assistant" and not self._raw.hides(id):
                shown.complete(id, text, parent)
            for call in message.get("toolCalls") or []:
                self._calls.pop(call["id"], None)
                if not shown.has_called(call["id"]):
                    name, args = call["function"]["name"], call["function"]["arguments"]
                    shown.call(readable(call["id"]), name, interrupts.arguments(args), id, parent)

    def _has_forgotten(self, snapshot: list[Json]) -> bool:
        """LangGraph's adapter takes a resume for a thread that it has lost, and starts afresh."""
        earlier = {message["id"] for message in self._earlier}
        kept = any(m["role"] == "user" or m["id"] in earlier for m in snapshot)
        resumed = self._run.request.answers is not None and bool(earlier)
        return resumed and not kept and isinstance(self.state, dict) and "messages" in self.state

    def _on_custom(self, event: Json, parent: str | None) -> None:
        if event["name"] == "on_interrupt":
            self.interrupts.append(interrupts.announced(event, len(self.interrupts)))
        elif not event["name"].startswith(_ADAPTERS_OWN):
            data = {"name": event["name"], "value": event.get("value")}
            self._run.emit(f.Custom(jsonable(data), parent))

    def _on_end(self, kind: str, event: Json) -> None:
        for id in [*self._calls]:
            self._show_call(id)
        for usage in event.get("usage") or []:
            tokens = (int(usage.get(name) or 0) for name in ("inputTokens", "outputTokens"))
            self._run.count(f.Usage(*tokens))
        outcome = event.get("outcome") or {}
        if kind == "RUN_ERROR":
            self.error = ": ".join(str(event[key]) for key in ("code", "message") if event.get(key))
            self.error = self.error or "the run failed."
        elif outcome.get("type") == "cancelled":
            self.error = "the run was cancelled."
        else:
            self.interrupts = interrupts.merged(self.interrupts, outcome.get("interrupts") or [])
            self.finished = True


def _is_whole(call: _Call) -> bool:
    try:
        return isinstance(json.loads("".join(call.pieces)), dict)
    except ValueError:
        return False


def _todos(state: Any) -> Any:
    return state.get("todos") if isinstance(state, dict) else None
