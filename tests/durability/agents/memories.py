"""The same obedient agent on each kind of memory."""

import json
import sqlite3
from typing import Annotated, TypedDict

from fault_gated import gate, pay
from fault_kit import obedient
from fault_slow import note, waits
from hand_built import chain
from langchain.agents import AgentState
from langchain.agents.middleware import after_model, wrap_model_call, wrap_tool_call
from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from scripted import Scripted, call

TOOLS = note, waits, pay


def ours():
    return obedient(*TOOLS, middleware=[gate], delay=0.005)


def own():
    saver = SqliteSaver(sqlite3.connect("memory.sqlite"))
    return obedient(*TOOLS, middleware=[gate], delay=0.005, checkpointer=saver)


def with_channel(channel):
    class State(AgentState):
        messages: Annotated[list, channel]

    return obedient(*TOOLS, middleware=[gate], delay=0.005, state_schema=State)


def delta():
    from deepagents import DeepAgentState

    return obedient(*TOOLS, middleware=[gate], delay=0.005, state_schema=DeepAgentState)


def transcript():
    from langgraph.channels.transcript import TranscriptChannel

    return with_channel(TranscriptChannel(list))


@after_model
def afterthought(state, runtime):
    return None


hooked = obedient(*TOOLS, middleware=[afterthought], delay=0.05)


class Tally(MessagesState):
    count: int


def tally(state: Tally):
    count = state.get("count", 0) + 1
    return {"count": count, "messages": [AIMessage(f"Call {count}.")]}


inner = StateGraph(Tally).add_node(tally).add_edge(START, "tally").compile(checkpointer=True)
with_subgraph = chain(inner=inner)
nested = chain(team=ours())
nested_with_memory = chain(team=obedient(*TOOLS, middleware=[gate], checkpointer=True))


def both_at_once(messages):
    """Its reply to any prompt but the first is the tool results that it remembers."""
    if len(messages) == 1:
        return AIMessage("", tool_calls=[call("note", "n"), call("waits", "w")])
    return json.dumps([message.text for message in messages if message.type == "tool"])


class Asked(MessagesState):
    question: str


def classic():
    """All calls run in one node, and the history is no part of the input."""
    model = Scripted(reply=both_at_once)
    builder = StateGraph(Asked, input_schema=TypedDict("Input", {"question": str}))
    builder.add_node("ask", lambda state: {"messages": [("user", state["question"])]})
    builder.add_node(
        "model", lambda s: {"messages": [model.invoke(s["messages"])]}, input_schema=Asked
    )
    builder.add_node("tools", ToolNode(TOOLS), input_schema=Asked)
    builder.add_edge(START, "ask").add_edge("ask", "model").add_edge("tools", "model")
    return builder.add_conditional_edges("model", tools_condition).compile()


@wrap_model_call
def around_the_model(request, handler):
    return handler(request)


@wrap_tool_call
def around_tools(request, handler):
    return handler(request)


def wrapped():
    return obedient(*TOOLS, middleware=[gate, around_the_model, around_tools], delay=0.005)
