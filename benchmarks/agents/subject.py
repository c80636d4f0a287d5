"""The agents that the benchmarks run. The prompt's first word says what to do."""

import asyncio
import time

from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from scripted import Scripted, call


async def nap():
    """Wait for a second."""
    await asyncio.sleep(1)
    return "rested"


def block():
    """Hold a thread for a minute."""
    time.sleep(60)


def fetch(size: int):
    """Return this many bytes."""
    return "0123456789" * (size // 10)


def reply(messages):
    if messages[-1].type == "tool":
        return "Done."
    verb, _, amount = messages[-1].text.partition(" ")
    id = f"call-{len(messages)}"
    match verb:
        case "tokens":
            return "word " * int(amount)
        case "nap" | "block":
            return AIMessage("", tool_calls=[call(verb, id)])
        case "fetch":
            return AIMessage("", tool_calls=[call("fetch", id, size=int(amount))])
        case "calls":
            calls = [call("fetch", f"{id}-{n}", size=100) for n in range(int(amount))]
            return AIMessage("", tool_calls=calls)
    return "A short reply."


TOOLS = [nap, block, fetch]
graph = create_agent(Scripted(reply=reply), TOOLS)


def paced():
    """A hundred tokens a second, like a hosted model."""
    return create_agent(Scripted(reply=reply, delay=0.01), TOOLS)


def deep():
    from deepagents import create_deep_agent

    return create_deep_agent(Scripted(reply=reply), TOOLS)
