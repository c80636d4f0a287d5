"""Graphs whose shape is hard to tell without running them."""

from functools import partial

from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command
from scripted import Scripted


def step(state, note=None):
    return {}


def route(state):
    return "fix" if len(state["messages"]) > 1 else END


def jump(state):
    return Command(goto="check")


undeclared = (
    StateGraph(MessagesState)
    .add_node("check", partial(step, note="first"))
    .add_node("fix", step)
    .add_node(jump)
    .add_edge(START, "check")
    .add_conditional_edges("check", route)
    .add_edge("fix", "jump")
    .compile()
)

labelled = (
    StateGraph(MessagesState)
    .add_node("end", step)
    .add_node('say "<b>"', step)
    .add_edge(START, "end")
    .add_conditional_edges("end", lambda state: "no", {"yes": 'say "<b>"', "no": END})
    .compile()
)

long = (
    StateGraph(MessagesState)
    .add_sequence([(f"step{number}", step) for number in range(300)])
    .add_edge(START, "step0")
    .compile()
)


@tool
def look(what: str) -> str:
    """Look at something."""
    return what


@before_model
def audit(state, runtime):
    return None


hooked = create_agent(Scripted(reply=lambda _: "Done."), [look], middleware=[audit])
