"""Fifty nodes: eight stages of five parallel steps and a join, then a subgraph and a last step."""

import asyncio
from pathlib import Path

from langgraph.graph import END, START, MessagesState, StateGraph


class State(MessagesState):
    verdict: dict


def step(state):
    return {}


async def hold(state):
    while not Path("go").exists():
        await asyncio.sleep(0.05)
    return {}


def publish(state):
    return {"messages": [("ai", "Published.")], "verdict": {"score": 7, "tags": ["tidy"]}}


inner = StateGraph(State).add_sequence([("draft", step), ("polish", step)])
builder = StateGraph(State)
previous = START
for stage in range(1, 9):
    names = [f"{kind}_{stage}" for kind in ("fetch", "parse", "lint", "test", "scan")]
    for name in names:
        builder.add_node(name, step).add_edge(previous, name)
    previous = f"join_{stage}"
    builder.add_node(previous, hold if stage == 3 else step).add_edge(names, previous)
builder.add_node("review", inner.add_edge(START, "draft").compile()).add_node(publish)
builder.add_edge(previous, "review").add_edge("publish", END)
builder.add_conditional_edges("review", lambda state: "good", {"good": "publish", "bad": END})
graph = builder.compile()
