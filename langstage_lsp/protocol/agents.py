"""What the server says about the agent: its status, its graph and its state."""

from typing import Any, Literal

from attrs import frozen

from langstage_lsp.protocol.codec import CamelCase
from langstage_lsp.protocol.places import Location

Feature = Literal["rewind", "steer", "graph", "state"]


@frozen
class Checkpointer:
    kind: str
    durable: bool


@frozen
class Failure:
    message: str
    traceback: str | None = None


@frozen
class Status(CamelCase):
    """`unsupported` lists what this agent's source cannot do. Clients hide those."""

    state: Literal["unconfigured", "loading", "ready", "failed"]
    agent_spec: str | None = None
    checkpointer: Checkpointer | None = None
    error: Failure | None = None
    unsupported: list[Feature] | None = None


@frozen
class GraphNode:
    """`parent` is the node that holds this one's subgraph."""

    id: str
    name: str
    parent: str | None = None
    location: Location | None = None


@frozen
class GraphEdge:
    source: str
    target: str
    conditional: bool
    label: str | None = None


@frozen
class Graph:
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    mermaid: str


@frozen
class AgentState:
    """`next` names the nodes that a paused agent would run."""

    values: Any
    next: list[str]
