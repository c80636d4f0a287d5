"""One agent for every source. A prompt is `tool argument`, or several joined by ` & `.

Tools leave their marks in the file that their argument names, since a server has its own folder.
"""

import asyncio
import os
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, TodoListMiddleware
from langchain.tools import tool
from langchain_core.messages import AIMessage, AIMessageChunk
from langgraph.config import get_stream_writer
from langgraph.types import interrupt
from scripted import Scripted, call, prompts


def mark(path, line):
    with open(path, "a") as log:
        log.write(f"{line}\n")


@tool
def shout(text: str) -> str:
    """Say it louder."""
    get_stream_writer()({"shouting": text})
    return text.upper()


@tool
def deploy(text: str) -> str:
    """Needs approval."""
    mark(text, "deployed")
    if text.endswith("broken"):
        raise RuntimeError("the target fell over")
    return "deployed"


@tool
def confirm(text: str) -> str:
    """Takes any truthy answer for a yes, as hand-written gates do."""
    if answer := interrupt(f"Go ahead with {Path(text).name}?"):
        mark(text, answer)
    return f"answer: {answer}"


@tool
def survey(text: str) -> str:
    """Asks a form."""
    return f"answer: {interrupt({'questions': [{'id': 'why', 'kind': 'text', 'prompt': text}]})}"


@tool
def older(text: str) -> str:
    """Asks as the Agent Inbox does."""
    request = {"action": "older", "args": {}}
    config = {"allow_accept": True, "allow_ignore": True}
    return interrupt([{"action_request": request, "config": config}])[0]["type"]


@tool
async def wait(text: str) -> str:
    """Runs until `<text>.go` exists."""
    mark(text, "started")
    try:
        while not os.path.exists(f"{text}.go"):
            await asyncio.sleep(0.02)
    except asyncio.CancelledError:
        mark(text, "stopped")
        raise
    return "waited"


@tool
async def delegate(text: str) -> str:
    """Hands the text to a subagent."""
    return (await helper.ainvoke({"messages": [("user", text)]}))["messages"][-1].text


TOOLS = [shout, deploy, confirm, survey, older, wait, delegate]


def reply(messages):
    last = messages[-1]
    if last.type == "tool":
        return f"Got: {last.text}"
    verb, _, rest = last.text.partition(" ")
    if verb == "recall":
        return " | ".join(prompt.split()[0] for prompt in prompts(messages))
    if verb == "fail":
        raise ValueError("the model fell over")
    if verb == "count":
        return " ".join(map(str, range(int(rest))))
    if verb == "think":
        usage = {"input_tokens": 3, "output_tokens": 2, "total_tokens": 5}
        return [
            AIMessageChunk([{"type": "reasoning", "reasoning": "Hmm.", "index": 0}]),
            AIMessageChunk([{"type": "text", "text": "Forty", "index": 1}]),
            AIMessageChunk(
                [{"type": "text", "text": "-two.", "index": 1}],
                response_metadata={"finish_reason": "stop"},
                usage_metadata=usage,
            ),
        ]
    if verb == "plan":
        todos = [{"content": rest, "status": "pending"}]
        return AIMessage("", tool_calls=[call("write_todos", f"t{len(messages)}", todos=todos)])
    if verb not in [tool.name for tool in TOOLS]:
        return f"You said: {last.text}"
    orders = enumerate(order.split(" ", 1) for order in last.text.split(" & "))
    calls = [call(name, f"{name}{len(messages)}-{i}", text=text) for i, (name, text) in orders]
    return AIMessage("", tool_calls=calls)


def build(**options):
    gate = {"deploy": {"allowed_decisions": ["approve", "edit", "reject", "respond"]}}
    middleware = [HumanInTheLoopMiddleware(gate), TodoListMiddleware()]
    return create_agent(Scripted(reply=reply), TOOLS, middleware=middleware, **options)


helper = create_agent(Scripted(reply=reply), [shout])
graph = build()
static = create_agent(Scripted(reply=reply), TOOLS, interrupt_before=["tools"])
