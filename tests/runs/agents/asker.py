"""An agent that asks a form, and replies with the answers."""

import json

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

QUESTIONS = [
    {"id": "size", "kind": "number", "label": "Size", "required": True},
    {"id": "gift", "kind": "boolean", "default": False},
]


def ask(_):
    answers = interrupt({"title": "Order", "questions": QUESTIONS})
    return {"messages": [AIMessage(json.dumps(answers))]}


form = StateGraph(MessagesState).add_node(ask).add_edge(START, "ask").compile()
