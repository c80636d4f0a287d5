"""Finds the places in a run at which the user's text can be added."""

from typing import Any

from langchain_core.messages import ToolMessage

from langstage_lsp.protocol.frames import Steer
from langstage_lsp.worker.graph.messages import user_message
from langstage_lsp.worker.graph.subgraphs import sharing
from langstage_lsp.worker.run import Run

BEFORE_HOOKS = (".before_agent", ".before_model")
AFTER_HOOKS = (".after_model", ".after_agent")
_INVOKES = {"invoke", "ainvoke", "stream", "astream"}


class Steering:
    """Text goes in only ahead of a model. Any other node could take it for the message that it
    is there to check or to publish. What finds no place becomes the graph's next input.
    """

    def __init__(
        self, graph: Any, history: str | None, seen_with_a_model: set[str], run: Run
    ) -> None:
        self._graph = graph
        self._history = history
        self._seen_with_a_model = seen_with_a_model
        self._run = run
        self._unannounced: list[str] = []

    def fits_before(self, name: str, state: Any) -> bool:
        """Whether the root graph should halt ahead of this node, to take the text as an update."""
        node = self._graph.nodes.get(name)  # a node's own @task is not one, and starts in mid-step
        if not (self._run.steering and self._history and node) or name.endswith(AFTER_HOOKS):
            return False
        function = getattr(node.bound, "afunc", None), getattr(node.bound, "func", None)
        names = {
            name for f in function for name in getattr(getattr(f, "__code__", f), "co_names", ())
        }
        return (
            name == "model"
            or name.endswith(BEFORE_HOOKS)
            or name in self._seen_with_a_model
            or bool(names & _INVOKES)
            or any(isinstance(last, ToolMessage) for last in state.get(self._history, [])[-1:])
        )

    def take(self) -> list[Any]:
        texts, self._run.steering = self._run.steering, []
        self._unannounced += texts
        return list(map(user_message, texts))

    def offer(self, path: list[str], state: Any) -> None:
        """A subgraph does not wait for its stream to be read, so it cannot be halted. As its
        model node starts, the text joins the very list that the node and its channel hold.
        """
        *around, node = path
        if not (self._history and around and node == "model" and isinstance(state, dict)):
            return
        graph = self._graph
        for name in around:
            if (graph := sharing(graph, name, self._history)) is None:
                return
        state[self._history] += self.take()

    def announce(self) -> None:
        while self._unannounced:
            self._run.emit(Steer(self._unannounced.pop(0)))
