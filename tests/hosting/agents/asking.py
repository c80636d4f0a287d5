"""More ways to pause."""

import json
from typing import Literal

from hand_built import chain, returns
from langchain_core.messages import AIMessage
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt
from pauses import EMAIL, asks, confirms, fan_out
from pydantic import BaseModel

FORM = {
    "title": "Release",
    "questions": [
        {"id": "lane", "kind": "single_choice", "options": ["beta", "live"], "required": True},
        {"id": "notify", "kind": "multi_choice", "options": ["mail", "chat"]},
        {"id": "count", "kind": "number", "default": 2},
        {"id": "sure", "kind": "boolean"},
        {"id": "note", "kind": "text"},
    ],
    "codeBlocks": [{"language": "sh", "value": "make release"}],
}
form = fan_out(ask=asks(FORM))
single = fan_out(ask=asks({**EMAIL, "config": {**EMAIL["config"], "allow_edit": True}}))


class Choice(BaseModel):
    size: Literal["S", "L"]


def typed(schema):
    def node(state):
        return {"messages": [AIMessage(repr(interrupt("Which?", response_schema=schema)))]}

    return fan_out(ask=node)


def boolean():
    return typed(bool)


def modelled():
    return typed(Choice)


def staged(**breakpoints):
    nodes = [("plan", returns("Planned.")), ("ship", returns("Shipped."))]
    builder = StateGraph(MessagesState).add_sequence(nodes).add_edge(START, "plan")
    return builder.compile(**breakpoints)


after = staged(interrupt_after=["plan"])
after_last = staged(interrupt_after=["ship"])
inside = chain(team=staged(interrupt_before=["ship"]))


@task
def greet():
    return AIMessage("Before the question.")


@task
def check():
    return confirms("web")({})


@entrypoint()
def functional(inputs):
    greet().result()
    check().result()
    return {"messages": [AIMessage(json.dumps("after"))]}


beside = fan_out(team=staged(interrupt_before=["ship"]), ask=confirms("web"))
