"""The agent of benchmarks/neovim.py. A message is a verb and a size."""

import asyncio
import itertools
import uuid

from langchain.agents import create_agent
from langchain.agents.middleware import before_agent
from langchain_core.messages import AIMessage, RemoveMessage

from benchmarks.samples import MARKDOWN
from langstage_lsp.tools import editor_tools
from tests.agents.scripted import Scripted, call


def fetch(size: int) -> str:
    """Return this many bytes, in lines."""
    return ("x" * 49 + "\n") * (size // 50)


def calling(name, times=1, **args):
    return AIMessage("", tool_calls=[call(name, uuid.uuid4().hex, **args) for _ in range(times)])


def reply(messages):
    if messages[-1].type == "tool":
        return MARKDOWN + "FINIS"
    verb, size = messages[-1].text.split()[0], int(messages[-1].text.split()[1])
    match verb:
        case "markdown":
            return MARKDOWN * (size // len(MARKDOWN.split())) + "FINIS"
        case "paragraph":
            return "word " * size + "FINIS"
        case "fetch":
            return calling("fetch", size=size)
        case "calls":
            return calling("fetch", times=size, size=250)
        case "rewrite":
            lines = (f"value_{n} = {-n if n % 2 else n}\n" for n in range(size))
            return calling("write_file", file_path="values.txt", content="".join(lines))


class Paced(Scripted):
    """Sends up to 4,000 tokens a second, if the message asks for them to be streamed."""

    async def _astream(self, messages, *args, **kwargs):
        count = itertools.count(1)
        async for chunk in super()._astream(messages, *args, **kwargs):
            yield chunk
            if next(count) % 20 == 0 and "streamed" in messages[-1].text:
                await asyncio.sleep(0.005)


@before_agent
def forget(state, runtime):
    """So that a long conversation costs the editor more, and the agent nothing."""
    return {"messages": [RemoveMessage(message.id) for message in state["messages"][:-1]]}


graph = create_agent(Paced(reply=reply), [fetch, *editor_tools()], middleware=[forget])
