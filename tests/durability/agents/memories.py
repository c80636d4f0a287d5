"""The same obedient agent on each kind of memory."""

import sqlite3
from typing import Annotated

from fault_gated import gate, pay
from fault_kit import obedient
from fault_slow import note, waits
from hand_built import chain
from langchain.agents import AgentState
from langchain.agents.middleware import after_model
from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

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
