"""Writes a graph as a Mermaid flowchart."""

import re
from collections import defaultdict
from collections.abc import Iterator

from langstage_lsp.protocol.agents import GraphEdge, GraphNode


def mermaid(nodes: list[GraphNode], edges: list[GraphEdge]) -> str:
    """Names appear only inside quotes, since a node may be called `end` or hold any character."""
    keys = {node.id: f"n{number}" for number, node in enumerate(nodes)}
    children = defaultdict(list)
    for node in nodes:
        children[node.parent].append(node)

    def boxes(parent: str | None, indent: str) -> Iterator[str]:
        for node in children[parent]:
            key, name = keys[node.id], _quoted(node.name)
            if node.id in children:
                yield f"{indent}subgraph {key} [{name}]"
                yield from boxes(node.id, f"{indent}    ")
                yield f"{indent}end"
            elif node.name in ("__start__", "__end__"):
                yield f"{indent}{key}([{name}])"
            else:
                yield f"{indent}{key}[{name}]"

    def arrow(edge: GraphEdge) -> str:
        line = "-.->" if edge.conditional else "-->"
        label = f"|{_quoted(edge.label)}|" if edge.label else ""
        return f"    {keys[edge.source]} {line}{label} {keys[edge.target]}"

    return "\n".join(["graph TD", *boxes(None, "    "), *map(arrow, edges), ""])


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r"[^\w .,:/()\[\]-]", lambda found: f"#{ord(found[0])};", text))
