"""Graphs that are nodes of another graph."""

from typing import Any

from langgraph.pregel import Pregel
from langgraph.types import StateSnapshot


def sharing(graph: Any, node: str, key: str) -> Any:
    """The subgraph that is this node, if it hands the state's `key` back when it ends."""
    inner = getattr(graph.nodes.get(node), "bound", None)
    return inner if isinstance(inner, Pregel) and key in inner.output_channels else None


def next_nodes(state: StateSnapshot) -> list[str]:
    """The innermost nodes at a breakpoint. A step that asks a question is past its own."""
    nodes, asks = [], any(task.interrupts for task in state.tasks)
    for task in state.tasks:
        if isinstance(task.state, StateSnapshot) and task.state.next:
            nodes += next_nodes(task.state)
        elif task.name in state.next and not asks:
            nodes.append(task.name)
    return list(dict.fromkeys(nodes))


def has_breakpoints(graph: Any) -> bool:
    """In any of its subgraphs."""
    inner = (subgraph for _, subgraph in graph.get_subgraphs(recurse=True))
    kinds = ("interrupt_before_nodes", "interrupt_after_nodes")
    return any(getattr(subgraph, kind, None) for subgraph in inner for kind in kinds)
