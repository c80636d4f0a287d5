"""Learns from callbacks what the stream leaves out: which tool call each thing runs inside."""

import threading
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult
from langgraph.constants import TAG_NOSTREAM

from langstage_lsp.protocol.frames import Usage
from langstage_lsp.worker.run import Run
from langstage_lsp.worker.stopping import Stopped

MODEL_CALL = "langstage_model_call"
PARENT = "langstage_parent"


class Tracer(BaseCallbackHandler):
    """`parents` is by a graph's namespace. `unstreamed` has each `nostream` reply's text by id."""

    run_inline = True
    raise_error = True

    def __init__(self, run: Run) -> None:
        self.parents: dict[str, str] = {}
        self.unstreamed: dict[str, str] = {}
        self._run = run
        self._inside: dict[UUID | None, str] = {}

    def on_tool_start(self, serialized: Any, input_str: str, **event: Any) -> None:
        self._halt_if_stopping()
        if call := event.get("tool_call_id") or self._inside.get(event["parent_run_id"]):
            self._inside[event["run_id"]] = call

    def on_chain_start(self, serialized: Any, inputs: Any, **event: Any) -> None:
        if call := self._inside.get(event["parent_run_id"]):
            self._inside[event["run_id"]] = call
            node = (event.get("metadata") or {}).get("langgraph_checkpoint_ns", "")
            is_node = any(tag.startswith("graph:step:") for tag in event.get("tags") or ())
            if is_node and (graph := node.rpartition("|")[0]):
                self.parents.setdefault(graph, call)

    def on_chat_model_start(self, serialized: Any, messages: Any, **event: Any) -> None:
        self._halt_if_stopping()
        self._run.work.with_a_model.add(threading.get_ident())
        if (metadata := event.get("metadata")) is not None:  # the stream hands out this same dict
            metadata[MODEL_CALL] = str(event["run_id"])
            if call := self._inside.get(event["parent_run_id"]):
                metadata[PARENT] = call

    def on_llm_new_token(self, token: Any, **event: Any) -> None:
        self._halt_if_stopping()

    def on_llm_error(self, error: BaseException, **event: Any) -> None:
        self._leave_model()

    def on_llm_end(self, response: LLMResult, **event: Any) -> None:
        self._leave_model()
        replies = [
            getattr(choices[0], "message", None) for choices in response.generations if choices
        ]
        for reply in filter(None, replies):
            if usage := getattr(reply, "usage_metadata", None):
                self._run.count(Usage(int(usage["input_tokens"]), int(usage["output_tokens"])))
            if TAG_NOSTREAM in (event.get("tags") or ()):
                self.unstreamed[reply.id] = reply.text

    def _leave_model(self) -> None:
        self._run.work.with_a_model.discard(threading.get_ident())
        if threading.current_thread() is not threading.main_thread():  # tasks have their cancel
            self._halt_if_stopping()

    def _halt_if_stopping(self) -> None:
        """Lets a cancelled run's thread end by itself, which strands no lock."""
        if self._run.work.stopping:
            raise Stopped
