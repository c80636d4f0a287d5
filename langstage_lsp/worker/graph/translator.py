"""Turns the parts of a graph's stream into frames, so that each thing is shown exactly once."""

import time
import uuid
from collections.abc import Mapping
from typing import Any

from attrs import Factory, define
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.pipe import Question
from langstage_lsp.protocol.values import fields_of, jsonable
from langstage_lsp.worker.graph import messages
from langstage_lsp.worker.graph.steering import AFTER_HOOKS, BEFORE_HOOKS
from langstage_lsp.worker.graph.tracer import MODEL_CALL, PARENT, Tracer
from langstage_lsp.worker.questions import question
from langstage_lsp.worker.run import Run

MODES = ["messages", "updates", "custom", "values", "tasks"]
_MIDDLEWARE_KEYS = ("lc_source", "lc_internal_call")

Namespace = tuple[str, ...]


@define
class _Shown:
    """Text shown in the current step, which a node around `path` may return again as its own."""

    path: str
    node: str
    parent: str | None
    id: str = Factory(lambda: uuid.uuid4().hex)
    text: list[str] = Factory(list)
    streamed: bool = True


class Translator:
    """Text comes from `messages` mode as models make it. All else comes from `updates`, which
    has tool results only after middleware has had its say. `values` tells history from news.
    """

    def __init__(self, run: Run, tracer: Tracer) -> None:
        self.questions: dict[str, Question] = {}
        self.paused_in: dict[str, Namespace] = {}  # by question
        self.states: dict[Namespace, Any] = {}
        self.at_breakpoint = False
        self.said: dict[str, list[str]] = {}  # by message
        self.replied = False
        self.state: Any = None
        self.updates: list[tuple[str, Any]] = []  # the root's, by node
        self._run = run
        self._tracer = tracer
        now = time.monotonic()
        self.open_calls = {(c.parent, c.id): (c.name, now) for c in run.request.open_calls}
        self._handled: dict[object, Any] = {}  # holding each message keeps its id() its own
        self._shown: dict[str, _Shown] = {}
        self._streamed: set[str | None] = set()
        self._nodes: dict[str, float] = {}
        self._todos: dict[str | None, list[f.Todo]] = {}
        self._redacts = False

    def feed(self, namespace: Namespace, mode: str, data: Any) -> None:
        if mode == "messages":
            self._on_model_output(*data)
            return
        parent = self.call_around(namespace)
        if mode == "updates":
            self._on_updates(namespace, parent, data)
        elif mode == "values":
            self._on_state(namespace, data)
        elif mode == "tasks":
            self._on_task(namespace, parent, data)
        elif mode == "custom":
            self._run.emit(f.Custom(jsonable(data), parent))

    def call_around(self, namespace: Namespace) -> str | None:
        return self._tracer.parents.get("|".join(namespace)) if namespace else None

    def say(self, text: str, node: str) -> None:
        """Unless this turn has said it already."""
        if text.strip() not in ("".join(pieces).strip() for pieces in self.said.values()):
            self._emit_text(_Shown(node, node, None), "", text)

    def end_finished_calls(self) -> None:
        """A node that runs several tools reports none of them if it is cut off."""
        self._run.ending = True
        for parent, id in list(self.open_calls):
            if not self._redacts and (result := self._tracer.results.get(id)):
                self._on_result(result, parent)

    def _on_model_output(self, message: BaseMessage, metadata: Mapping[str, Any]) -> None:
        call = metadata.get(MODEL_CALL)
        if (shown := self._shown.get(call or "")) is None:
            if call is None or is_middlewares(metadata):
                return
            node = metadata.get("langgraph_node", "")
            path = _path(metadata.get("langgraph_checkpoint_ns", "").split("|"))
            shown = self._shown[call] = _Shown(path, node, metadata.get(PARENT))
        self._streamed.add(message.id)
        self._emit_text(shown, *messages.parts(message))

    def _on_state(self, namespace: Namespace, state: Any) -> None:
        first = namespace not in self.states
        self.states[namespace] = state
        for items in messages.lists_in(state):
            items = items if first else self._after_last_prompt(items)
            self._handled.update(zip(map(messages.identity, items), items, strict=True))
        if not namespace:
            self.state = state
            self._shown.clear()
            self._run.work.children.clear()  # a finished step's processes are meant to stay

    def _on_task(self, namespace: Namespace, parent: str | None, task: Mapping[str, Any]) -> None:
        node = _path([*namespace, task["name"]])
        self._redacts = self._redacts or task["name"].startswith("PIIMiddleware")
        if "input" in task:
            self._nodes[task["id"]] = time.monotonic()
            self._run.emit(f.NodeStart(task["id"], node, parent))
        elif task["id"] in self._nodes and not (task.get("interrupts") or task.get("error")):
            took = _ms_since(self._nodes.pop(task["id"]))
            self._run.emit(f.NodeEnd(task["id"], node, took, parent))

    def _on_updates(self, namespace: Namespace, parent: str | None, updates: Any) -> None:
        if "__metadata__" in updates:  # from a node's cache, or replayed from before a pause
            updates = {node: update for node, update in updates.items() if node != "__metadata__"}
            if self._run.request.answers is not None:
                self._on_state((*namespace, uuid.uuid4().hex), updates)
                return
        for node, update in updates.items():
            if node == "__interrupt__":
                for asked in filter(None, map(fields_of, update)):
                    self.paused_in.setdefault(asked["id"], namespace)
                if not namespace:  # a subgraph's interrupts are repeated at the root
                    self._on_interrupts(update)
                continue
            if not namespace and update is not None:
                self.updates.append((node, update))
            several = isinstance(update, list) and not any(messages.lists_in(update))
            for write in update if several else [update]:
                self._on_write(write, _path([*namespace, node]), node, parent)

    def _on_interrupts(self, interrupts: Any) -> None:
        self.at_breakpoint = self.at_breakpoint or not interrupts
        for asked in filter(None, map(fields_of, interrupts)):
            key = asked["id"]
            self.questions[key] = question(key, asked["value"], asked.get("response_schema"))

    def _on_write(self, write: Any, path: str, node: str, parent: str | None) -> None:
        for items in messages.lists_in(write):
            for item in self._after_last_prompt(items):
                if (key := messages.identity(item)) in self._handled:
                    continue
                self._handled[key] = item
                message = messages.as_message(item)
                if isinstance(message, AIMessage):
                    self._on_reply(message, _Shown(path, node, parent, streamed=False))
                elif isinstance(message, ToolMessage):
                    self._on_result(message, parent)
        todos = _todos(write)
        if todos is not None and todos != self._todos.get(parent):
            self._todos[parent] = todos
            self._run.emit(f.Todos(todos, parent))

    def _on_reply(self, reply: AIMessage, whole: _Shown) -> None:
        self.replied = True
        reasoning, text = messages.parts(reply)
        if not (reply.id and reply.id in self._streamed) and not self._hidden(reply, text, whole):
            self._shown[whole.id] = whole
            self._emit_text(whole, reasoning, text)
        for call in reply.tool_calls:
            id = call["id"] or uuid.uuid4().hex
            if (whole.parent, id) not in self.open_calls:
                self.open_calls[whole.parent, id] = call["name"], time.monotonic()
                args = jsonable(call["args"])
                self._run.emit(f.ToolStart(id, call["name"], args, whole.node, whole.parent))
        for broken in reply.invalid_tool_calls:  # no tool will run these
            id, name = broken["id"] or uuid.uuid4().hex, broken["name"] or "?"
            why = "The model wrote arguments that are not valid JSON."
            self._run.emit(
                f.ToolStart(id, name, jsonable(broken["args"]), whole.node, whole.parent)
            )
            self._run.emit(f.ToolEnd(id, name, why, "error", 0, whole.parent))

    def _on_result(self, result: ToolMessage, parent: str | None) -> None:
        if opened := self.open_calls.pop((parent, result.tool_call_id), None):
            name, since = opened
            self._tracer.results.pop(result.tool_call_id, None)
            text, took = messages.result_text(result), _ms_since(since)
            self._run.emit(f.ToolEnd(result.tool_call_id, name, text, result.status, took, parent))

    def _hidden(self, reply: AIMessage, text: str, whole: _Shown) -> bool:
        # PIIMiddleware tags the agent's own model `nostream`, to check the reply before it shows.
        if self._tracer.unstreamed.get(reply.id or "") == reply.text and not self._redacts:
            return True
        inside = f"{whole.path}:"
        return any(
            shown.parent == whole.parent
            and (shown.path.startswith(inside) or (shown.streamed and shown.path == whole.path))
            and "".join(shown.text).strip() == text.strip()
            for shown in self._shown.values()
        )

    def _emit_text(self, shown: _Shown, reasoning: str, text: str) -> None:
        if reasoning:
            self._run.emit(f.Reasoning(reasoning, shown.id, shown.node, shown.parent))
        if text:
            shown.text.append(text)
            if not self._run.extend(shown.id, text):
                self.said[shown.id] = shown.text
                self._run.emit(f.Content(text, shown.id, shown.node, shown.parent))

    def _after_last_prompt(self, items: list[Any]) -> list[Any]:
        """A node may return the whole history. Nothing before the user's last message is news."""
        for index in reversed(range(len(items))):
            if messages.is_prompt(items[index], self._run.request.messages):
                return items[index + 1 :]
        return items


def is_middlewares(metadata: Mapping[str, Any]) -> bool:
    """Whether a model call is a middleware's own, such as a summary."""
    hook = metadata.get("langgraph_node", "").endswith(BEFORE_HOOKS + AFTER_HOOKS)
    return bool(hook or metadata.keys() & _MIDDLEWARE_KEYS)


def _path(tasks: list[str]) -> str:
    """`team:1f3a|draft:9c2e` is the node `team:draft`, as LangGraph's own drawings name it."""
    return ":".join(task.partition(":")[0] for task in tasks if not task.isdigit())


def _todos(write: Any) -> list[f.Todo] | None:
    todos = write.get("todos") if isinstance(write, dict) else None
    if not isinstance(todos, list):
        return None
    items = [fields_of(todo) or {} for todo in todos]
    if not all(item.keys() >= {"content", "status"} for item in items):
        return None
    return [f.Todo(jsonable(str(item["content"])), str(item["status"])) for item in items]


def _ms_since(start: float) -> int:
    return round((time.monotonic() - start) * 1000)
