"""Gives the translator a server's stream, in the form that a local graph's has."""

from typing import Any

from langchain_core.messages import AIMessageChunk

from langstage_lsp.protocol.frames import Usage
from langstage_lsp.worker.graph.tracer import MODEL_CALL, PARENT, Tracer
from langstage_lsp.worker.graph.translator import Namespace, Translator
from langstage_lsp.worker.remote.nesting import Nesting
from langstage_lsp.worker.run import Run

_OVERWRITE = "__overwrite__"


class JsonTranslator(Translator):
    def __init__(self, run: Run) -> None:
        super().__init__(run, Tracer(run))
        self._nesting = Nesting()

    def feed(self, namespace: Namespace, mode: str, data: Any) -> None:
        if mode == "messages":
            self._on_json_message(*data)
            return
        path = "|".join(namespace)
        if parent := self._nesting.parent(path):
            self._tracer.parents[path] = parent
        if mode == "tasks" and "input" in data:
            self._nesting.note(
                "|".join([*namespace, f"{data['name']}:{data['id']}"]), data["input"]
            )
        elif mode == "updates":
            data = {node: _revived(update) for node, update in data.items()}
        super().feed(namespace, mode, data)

    def _on_json_message(self, message: dict[str, Any], metadata: dict[str, Any]) -> None:
        """Whole messages that nodes return come this way too. Those are taken from `updates`."""
        if message["type"] != "AIMessageChunk" and "ls_model_type" not in metadata:
            return
        if usage := message.get("usage_metadata"):
            self._run.count(Usage(int(usage["input_tokens"]), int(usage["output_tokens"])))
        task = metadata.get("langgraph_checkpoint_ns", "")
        metadata |= {MODEL_CALL: f"{task}/{message.get('id')}", PARENT: self._nesting.parent(task)}
        super().feed((), "messages", (model_output(message), metadata))


def model_output(message: dict[str, Any]) -> AIMessageChunk:
    """As much of a message as it takes to read its text and its reasoning."""
    return AIMessageChunk(
        content=message.get("content") or "",
        id=message.get("id"),
        additional_kwargs=message.get("additional_kwargs") or {},
        response_metadata=message.get("response_metadata") or {},
    )


def _revived(update: Any) -> Any:
    """Restores the forms of a message that JSON does not keep."""
    if isinstance(update, list):
        return [_revived(write) for write in update]
    if not isinstance(update, dict) or not (written := update.get("messages")):
        return update
    if isinstance(written, dict) and _OVERWRITE in (*written, written.get("type")):
        written = written.get(_OVERWRITE, written.get("value"))
    is_pair = isinstance(written, list) and len(written) == 2 and isinstance(written[0], str)
    items = written if isinstance(written, list) and not is_pair else [written]
    return {**update, "messages": [_message(item) for item in items]}


def _message(item: Any) -> Any:
    if isinstance(item, dict) and item.get("type") == "AIMessageChunk":
        return {**item, "type": "ai"}
    return tuple(item) if isinstance(item, list) else item
