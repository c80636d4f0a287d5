"""What a server says about a graph: the input that it takes, and its shape."""

import uuid
from typing import Any

from langgraph.channels import LastValue
from langgraph_sdk.client import LangGraphClient
from langgraph_sdk.errors import NotFoundError, PermissionDeniedError

from langstage_lsp.protocol.agents import Graph, GraphEdge, GraphNode
from langstage_lsp.worker.failures import AgentError
from langstage_lsp.worker.graph.inputs import Inputs
from langstage_lsp.worker.graph.mermaid import mermaid

_MOST_LISTED = 100


class SchemaInputs(Inputs):
    """A graph whose schema is not known is taken to chat."""

    def __init__(self, schema: dict[str, Any] | None) -> None:
        fields = (schema or {}).get("properties") or {"messages": {}}
        self._fields = {name: LastValue(_kind(field)) for name, field in fields.items()}
        self._functional = self.needs_history = False
        lists = [name for name, field in fields.items() if "HumanMessage" in str(field)]
        self.history = "messages" if "messages" in fields else next(iter(lists), None)
        self.chats, self.outputs, self._item = bool(self.history), [], None


async def only_graph(client: LangGraphClient) -> str:
    found = await client.assistants.search(limit=_MOST_LISTED)
    names = sorted({assistant["graph_id"] for assistant in found})
    if len(names) != 1:
        raise AgentError(f"Set `agent.graph` to one of the server's graphs: {', '.join(names)}.")
    return names[0]


async def inputs_of(client: LangGraphClient, name: str) -> Inputs:
    """Schemas are kept by an assistant's id, which a graph's name is not."""
    try:
        ids = [str(uuid.UUID(name))]
    except ValueError:
        ids = []
    try:
        ids = ids or [a["assistant_id"] for a in await client.assistants.search(graph_id=name)]
        schemas: Any = await client.assistants.get_schemas(ids[0]) if ids else {}
    except (NotFoundError, PermissionDeniedError):  # a key may allow runs and nothing else
        schemas = {}
    return SchemaInputs(schemas.get("input_schema") or schemas.get("state_schema"))


def describe(drawn: Any) -> Graph:
    """The server's drawing of the top level. It does not say where the nodes are written."""
    nodes = [GraphNode(str(node["id"]), str(node["id"])) for node in drawn["nodes"]]
    edges = [
        GraphEdge(
            str(edge["source"]),
            str(edge["target"]),
            bool(edge.get("conditional")),
            str(edge["data"]) if edge.get("data") else None,
        )
        for edge in drawn["edges"]
    ]
    return Graph(nodes, edges, mermaid(nodes, edges))


def _kind(field: dict[str, Any]) -> type:
    options = [field, *field.get("anyOf", [])]
    return str if any(option.get("type") == "string" for option in options) else object
