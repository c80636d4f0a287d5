"""Graphs that are not plain chat agents."""

import operator
from dataclasses import dataclass
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from scripted import Scripted


class Quiz(TypedDict):
    question: str
    answer: str


quiz = (
    StateGraph(Quiz)
    .add_node("solve", lambda state: {"answer": state["question"][::-1]})
    .add_edge(START, "solve")
    .compile()
)


@dataclass
class Context:
    name: str = "nobody"


class Workshop(MessagesState):
    laps: Annotated[list[int], operator.add]
    tools: list[str]


def lap(state):
    return {"laps": [1]}


def greet(state, runtime: Runtime[Context]):
    text = f"Hello {runtime.context.name}: {len(state['laps'])} laps, {state.get('tools') or []}."
    return {"messages": [AIMessage(text)], "tools": ["saw"]}


def workshop():
    """Takes 30 steps, needs its context, has a `tools` key, and never streams."""
    builder = StateGraph(Workshop, context_schema=Context).add_node(lap).add_node(greet)
    builder.add_conditional_edges(
        "lap", lambda state: "lap" if len(state["laps"]) % 30 else "greet"
    )
    return builder.add_edge(START, "lap").compile()


def speaker(text, tags=()):
    model = Scripted(reply=lambda _: text, delay=0.01).with_config(tags=list(tags))

    async def speak(state):
        reply = await model.ainvoke(state["messages"])
        added = {"tools": [*(state.get("tools") or []), "saw"]} if tags else {"messages": [reply]}
        return {"laps": [1], **added}

    return speak


def choir(**options):
    """Three models speak at once, and one of them is not for the user."""
    builder = StateGraph(Workshop)
    voices = {"a": speaker("a a a a"), "b": speaker("b b b b"), "c": speaker("c c", ["nostream"])}
    for name, voice in voices.items():
        builder.add_node(name, voice).add_edge(START, name)
    return builder.compile(**options)


pairs = (
    StateGraph(MessagesState)
    .add_node("pair", lambda _: {"messages": [("assistant", "As a pair.")]})
    .add_node("role", lambda _: {"messages": {"role": "assistant", "content": "As a dict."}})
    .add_edge(START, "pair")
    .add_edge("pair", "role")
    .compile()
)
