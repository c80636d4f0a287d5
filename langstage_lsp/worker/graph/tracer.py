"""Learns from callbacks what the stream leaves out: which tool call each thing runs inside."""

import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.outputs import LLMResult
from langgraph.constants import TAG_NOSTREAM

from langstage_lsp.protocol.frames import Usage
from langstage_lsp.worker.run import Run
from langstage_lsp.worker.stopping import Stopped

MODEL_CALL = "langstage_model_call"
PARENT = "langstage_parent"

Offer = Callable[[list[str], Any], None]


class Tracer(BaseCallbackHandler):
    """`parents` is by a graph's namespace. `unstreamed` has each `nostream` reply's text by id.

    Root nodes that call a model are added to `model_nodes`. While the user has text waiting,
    `offer` gets the path and the state of each node as it starts.
    """

    run_inline = True
    raise_error = True

    def __init__(
        self, run: Run, model_nodes: set[str] | None = None, offer: Offer | None = None
    ) -> None:
        self.parents: dict[str, str] = {}
        self.unstreamed: dict[str, str] = {}
        self.results: dict[str, ToolMessage] = {}
        self._run = run
        self._model_nodes = set() if model_nodes is None else model_nodes
        self._offer = offer
        self._inside: dict[UUID | None, str] = {}

    def on_tool_start(self, serialized: Any, input_str: str, **event: Any) -> None:
        self._halt_if_stopping()
        if call := event.get("tool_call_id") or self._inside.get(event["parent_run_id"]):
            self._inside[event["run_id"]] = call

    def on_tool_end(self, output: Any, **event: Any) -> None:
        if isinstance(output, ToolMessage):
            self.results[output.tool_call_id] = output

    def on_chain_start(self, serialized: Any, inputs: Any, **event: Any) -> None:
        if call := self._inside.get(event["parent_run_id"]):
            self._inside[event["run_id"]] = call
            if graph := "|".join(_tasks(event)[:-1]):
                self.parents.setdefault(graph, call)
        elif self._offer and self._run.steering and (tasks := _tasks(event)):
            self._offer([task.partition(":")[0] for task in tasks], inputs)

    def on_chat_model_start(self, serialized: Any, messages: Any, **event: Any) -> None:
        self._halt_if_stopping()
        self._run.work.with_a_model.add(threading.get_ident())
        metadata = event.get("metadata")  # the stream hands out this same dict
        call = self._inside.get(event["parent_run_id"])
        if not metadata or (not call and _wraps_the_agents_own(metadata.get("langgraph_node"))):
            return
        metadata[MODEL_CALL] = str(event["run_id"])
        if call:
            metadata[PARENT] = call
        else:
            self._model_nodes.add(metadata.get("langgraph_checkpoint_ns", "").partition(":")[0])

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


def _tasks(event: dict[str, Any]) -> list[str]:
    """If the run is a node's, the tasks that lead to it."""
    if not any(tag.startswith("graph:step:") for tag in event.get("tags") or ()):
        return []
    return str((event.get("metadata") or {}).get("langgraph_checkpoint_ns", "")).split("|")


def _wraps_the_agents_own(node: str | None) -> bool:
    """Whether a middleware is calling a model from `wrap_tool_call` or `wrap_model_call`.

    Only the stack tells the latter from the call that `create_agent` itself makes.
    """
    if node != "model":
        return node == "tools"
    for frame, _ in traceback.walk_stack(sys._getframe()):
        function, module = frame.f_code.co_name, frame.f_globals.get("__name__")
        if function.startswith("_execute_model"):
            return False
        if function.endswith("wrap_model_call") or module == "langchain.agents.middleware.types":
            return True
    return False
