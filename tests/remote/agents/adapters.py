"""The agents as ag-ui-langgraph wraps them: to be hosted, or served by `uvicorn adapters:app`."""

import chores
import shapes
from ag_ui_langgraph import LangGraphAgent, add_langgraph_fastapi_endpoint
from fastapi import FastAPI
from langgraph.checkpoint.memory import InMemorySaver


def wrapped(graph, **options):
    graph.checkpointer = InMemorySaver()
    return LangGraphAgent(name="agent", graph=graph, **options)


agent = wrapped(chores.build())
static = wrapped(chores.static)
workshop = wrapped(shapes.workshop())
choir = wrapped(shapes.choir())
outcome = wrapped(chores.build(), enable_legacy_on_interrupt_event=False, emit_raw_events=False)
terse = wrapped(chores.build(), emit_raw_events=False)

app = FastAPI()
for name in ("agent", "choir", "outcome", "terse"):
    add_langgraph_fastapi_endpoint(app, globals()[name], f"/{name}")
