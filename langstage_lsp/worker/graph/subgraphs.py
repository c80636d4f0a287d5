"""Graphs that are nodes of another graph."""

from typing import Any

from langgraph.pregel import Pregel


def sharing(graph: Any, node: str, key: str) -> Any:
    """The subgraph that is this node, if it hands the state's `key` back when it ends."""
    inner = getattr(graph.nodes.get(node), "bound", None)
    return inner if isinstance(inner, Pregel) and key in inner.output_channels else None


def has_breakpoints(graph: Any) -> bool:
    """In any of its subgraphs."""
    inner = (subgraph for _, subgraph in graph.get_subgraphs(recurse=True))
    kinds = ("interrupt_before_nodes", "interrupt_after_nodes")
    return any(getattr(subgraph, kind, None) for subgraph in inner for kind in kinds)
