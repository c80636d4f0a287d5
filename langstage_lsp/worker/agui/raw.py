"""Reads the LangChain events that ag-ui-langgraph passes along as RAW.

The events that it derives from them lose a last chunk's text, a first chunk's arguments and a
tool's failure. They also mix the text of parallel branches, and ignore `nostream`.
"""

from typing import Any

from langgraph.constants import TAG_NOSTREAM

from langstage_lsp.worker.agui.history import Json
from langstage_lsp.worker.agui.shown import Shown
from langstage_lsp.worker.graph.messages import parts
from langstage_lsp.worker.graph.translator import is_middlewares
from langstage_lsp.worker.remote.nesting import Nesting
from langstage_lsp.worker.remote.stream import model_output

_MODEL_EVENTS = ("on_chat_model_stream", "on_chat_model_end")


class RawEvents:
    """`failed` has the calls whose tool reported an error."""

    def __init__(self, shown: Shown) -> None:
        self.failed: set[str] = set()
        self.reads_models = False
        self._unstreamed: set[str] = set()
        self._redacts = False
        self._shown = shown
        self._nesting = Nesting()

    def covers(self, event: Json) -> bool:
        """Whether an event was derived from model output that has been read here already."""
        raw = event.get("rawEvent")
        return self.reads_models and isinstance(raw, dict) and raw.get("event") in _MODEL_EVENTS

    def hides(self, message: str) -> bool:
        """PIIMiddleware tags the agent's own model `nostream`, to check a reply before it shows."""
        return message in self._unstreamed and not self._redacts

    def parent_of(self, raw: Any) -> str | None:
        metadata = raw.get("metadata") if isinstance(raw, dict) else None
        task = metadata.get("langgraph_checkpoint_ns", "") if isinstance(metadata, dict) else ""
        return self._nesting.parent(task.rpartition("|")[0])

    def feed(self, raw: Any) -> None:
        if not isinstance(raw, dict) or "langgraph_node" not in (raw.get("metadata") or {}):
            return  # other frameworks send RAW events too
        kind, data, metadata = raw.get("event"), raw.get("data") or {}, raw["metadata"]
        if kind == "on_chain_start":
            self._redacts = self._redacts or metadata["langgraph_node"].startswith("PIIMiddleware")
            self._nesting.note(metadata.get("langgraph_checkpoint_ns", ""), data.get("input"))
        elif kind in _MODEL_EVENTS:
            self._on_model(data.get("chunk") or data.get("output"), raw)
        elif isinstance(result := data.get("output"), dict) and result.get("status") == "error":
            self.failed.add(str(result.get("tool_call_id")))

    def _on_model(self, message: Any, raw: Json) -> None:
        if not isinstance(message, dict):
            return
        self.reads_models = True
        shown, metadata = self._shown, raw["metadata"]
        id = str(message.get("id") or raw["run_id"])
        parent = self._nesting.parent(metadata.get("langgraph_checkpoint_ns", ""))
        if is_middlewares(metadata):
            return
        if TAG_NOSTREAM in (raw.get("tags") or ()):
            self._unstreamed.add(id)
        elif raw["event"] == "on_chat_model_stream" and metadata.get("emit-messages") is not False:
            reasoning, text = parts(model_output(message))
            shown.say(id, reasoning, parent, reasoning=True)
            shown.say(id, text, parent)
        if raw["event"] == "on_chat_model_end" and metadata.get("emit-tool-calls") is not False:
            for call in message.get("tool_calls") or []:
                shown.call(str(call["id"]), call["name"], call["args"], id, parent)
