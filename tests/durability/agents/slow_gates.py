"""A slow step, then one that needs approval."""

from fault_kit import log, wait_for_file
from langgraph.graph import START, MessagesState, StateGraph
from pauses import confirms


def think(state):
    log("thinking")
    wait_for_file("go", seconds=90)
    return {}


def build(ship=lambda state: log("shipped"), **breakpoints):
    builder = StateGraph(MessagesState).add_sequence([("think", think), ("ship", ship)])
    return builder.add_edge(START, "think").compile(**breakpoints)


gated = build(confirms("web"))
before = build(interrupt_before=["ship"])
after = build(interrupt_after=["think"])
publishes = build(lambda state: log(f"published {state['messages'][-1].text}"))
