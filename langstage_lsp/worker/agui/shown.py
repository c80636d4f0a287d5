"""What an AG-UI run has shown. It may tell of one thing in three ways, and each shows once."""

import json
import uuid
from typing import Any

from attrs import Factory, define
from langchain_core.messages import AIMessage, ToolMessage

from langstage_lsp.protocol import frames as f
from langstage_lsp.protocol.values import readable
from langstage_lsp.worker.agui.history import Json, tool_result
from langstage_lsp.worker.graph.tracer import Tracer
from langstage_lsp.worker.graph.translator import Translator
from langstage_lsp.worker.run import Run


@define
class _Text:
    id: str = Factory(lambda: uuid.uuid4().hex)
    pieces: list[str] = Factory(list)
    hidden: bool = False


class Shown:
    """`node` is the step that is running. A `parent` is the tool call that a subagent runs in."""

    def __init__(self, run: Run, earlier: list[Json]) -> None:
        self.node = ""
        self._run = run
        self._tracer = Tracer(run)
        self.translator = Translator(run, self._tracer)
        self._texts: dict[str, _Text] = {}
        self._messages: dict[str, Json] = {}
        self._parents = {call.id: call.parent for call in run.request.open_calls}
        self._old = {message["id"] for message in earlier}
        recent = _after_last_prompt(earlier)
        self._old_texts = {text_of(m.get("content")) for m in recent if m["role"] == "assistant"}
        self._called = {call["id"] for m in recent for call in m.get("toolCalls") or []}

    def messages(self) -> list[Json]:
        """What the main agent has added to the conversation."""
        texts = {id: "".join(text.pieces) for id, text in self._texts.items()}
        return [{"content": texts.get(id, ""), **m} for id, m in self._messages.items()]

    def hide(self, message: str) -> None:
        self._texts.setdefault(message, _Text()).hidden = True

    def say(self, message: str, piece: str, parent: str | None, reasoning: bool = False) -> None:
        text = self._texts.get(message) or self._texts.setdefault(message, _Text())
        if not piece or text.hidden:
            return
        kind = f.Reasoning if reasoning else f.Content
        self._run.emit(kind(piece := readable(piece), text.id, self.node, parent))
        if not reasoning:
            text.pieces.append(piece)
            self._reply(message, parent)

    def call(self, id: str, name: str, args: Json, message: str, parent: str | None) -> None:
        if id in self._parents:
            return
        self._parents[id] = parent
        self._called.add(id)
        function = {"name": name, "arguments": json.dumps(args)}
        calls = self._reply(message, parent).setdefault("toolCalls", [])
        calls.append({"id": id, "type": "function", "function": function})
        reply = AIMessage("", tool_calls=[{"id": id, "name": readable(name), "args": args}])
        self._write({"messages": [reply]}, parent)

    def result(self, call: str, text: str, failed: bool, message: str | None) -> None:
        if call not in self._parents:
            return
        parent, result = self._parents.pop(call), tool_result(call, text, failed, message)
        if parent is None:
            self._messages[f"result {len(self._messages)}"] = result
        ended = ToolMessage(text, tool_call_id=call, status="error" if failed else "success")
        self._write({"messages": [ended]}, parent)

    def todos(self, todos: Any) -> None:
        self._write({"todos": todos}, None)

    def news_in(self, snapshot: list[Json]) -> list[Json]:
        return [m for m in _after_last_prompt(snapshot) if m["id"] not in self._old]

    def has_called(self, id: str) -> bool:
        return id in self._called or id in self._parents

    def complete(self, message: str, whole: str, parent: str | None) -> None:
        """Shows what the stream left out of a message, which it may have sent under another id."""
        whole = readable(whole)
        said = {id: "".join(text.pieces) for id, text in self._texts.items()}
        if own := said.get(message):
            self.say(message, whole[len(own) :] if whole.startswith(own) else "", parent)
        elif whole not in self._old_texts and whole.strip() not in map(str.strip, said.values()):
            self.say(message, whole, parent)

    def _reply(self, id: str, parent: str | None) -> Json:
        reply = {"id": id, "role": "assistant"}
        return reply if parent else self._messages.setdefault(id, reply)

    def _write(self, update: Json, parent: str | None) -> None:
        if parent:
            self._tracer.parents[parent] = parent
        self.translator.feed((parent,) if parent else (), "updates", {self.node: update})


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text") or f"[{part['type']}]" for part in content)
    return str(content or "")


def _after_last_prompt(messages: list[Json]) -> list[Json]:
    own = (i for i, m in enumerate(messages) if m["role"] == "user" and not m.get("subagentRunId"))
    return messages[max(own, default=-1) + 1 :]
