"""Agents on the editor tools. A prompt is a JSON list of steps, each a list of [tool, args]."""

import asyncio
import collections
import json

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from scripted import Scripted, call

from langstage_lsp.tools import editor_tools


def follow(messages):
    asked = max(at for at, message in enumerate(messages) if message.type == "human")
    if not messages[asked].text.startswith("["):
        return json.dumps(messages[asked].content)
    steps = json.loads(messages[asked].text)
    done = sum(message.type == "ai" for message in messages[asked:])
    if done == len(steps):
        return "Done."
    calls = [
        call(name, f"{len(messages)}-{at}", **args) for at, (name, args) in enumerate(steps[done])
    ]
    return AIMessage("", tool_calls=calls)


@tool
def deploy(file: str = "", command: str = "", description: str = "") -> str:
    """Not one of the editor tools."""
    return "Deployed."


model = Scripted(reply=follow)
graph = create_agent(model, editor_tools())


def gated(mode="batched"):
    names = ["read_file", "write_file", "edit_file", "run_command", "deploy"]
    gate = HumanInTheLoopMiddleware(dict.fromkeys(names, True), interrupt_mode=mode)
    return create_agent(model, [*editor_tools(), deploy], middleware=[gate])


def gated_per_call():
    return gated("per_call")


class InOrder(AgentMiddleware):
    """A step's calls run one after another, in the order in which the model made them."""

    def __init__(self):
        self.done = collections.defaultdict(asyncio.Event)

    async def awrap_tool_call(self, request, handler):
        step, _, at = request.tool_call["id"].partition("-")
        if at != "0":
            await self.done[step, int(at) - 1].wait()
            del self.done[step, int(at) - 1]
        try:
            return await handler(request)
        finally:
            self.done[step, int(at)].set()


def in_order():
    gate = HumanInTheLoopMiddleware({"write_file": True, "edit_file": True})
    return create_agent(model, editor_tools(), middleware=[gate, InOrder()])


def one_node():
    """All of a step's calls run in one node, which starts over after each pause."""
    builder = StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node("tools", ToolNode(editor_tools()))
    builder.add_edge(START, "model").add_edge("tools", "model")
    return builder.add_conditional_edges("model", tools_condition)
