"""An agent whose model does what the first word of the message says."""

import asyncio
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, TodoListMiddleware
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.tools import tool
from langgraph.types import interrupt

from tests.agents.scripted import Scripted, call, prompts

CODE = "Use **this**:\n\n```python\ndef double(n):\n    return n ** 2\n```\n\nDone."
FORM = {
    "title": "Release",
    "markdown": "Check the **notes** first.",
    "codeBlocks": [{"language": "sh", "value": "git tag v1"}],
    "questions": [
        {"id": "to", "kind": "single_choice", "options": ["test", "live"], "default": "test"},
        {"id": "os", "kind": "multi_choice", "options": ["linux", "macos", "bsd"]},
        {"id": "name", "kind": "text", "label": "Code name", "required": True},
        {"id": "copies", "kind": "number", "label": "Copies"},
        {"id": "sign", "kind": "boolean", "label": "Sign it"},
    ],
}


async def released():
    while not Path("release").exists():
        await asyncio.sleep(0.02)
    Path("release").unlink()


class Holding(Scripted):
    """Stops streaming at the word HOLD until the test lets it go on."""

    async def _astream(self, *args, **kwargs):
        async for chunk in super()._astream(*args, **kwargs):
            yield chunk
            if "HOLD" in chunk.text:
                await released()


@tool
def add(a: int, b: int) -> str:
    """Adds."""
    return f"the sum is {a + b}"


@tool
async def hold() -> str:
    """Waits for the test."""
    await released()
    return "released"


def record(text: str) -> str:
    with open("done.log", "a") as log:
        print(text, file=log)
    return f"did {text}"


@tool
def deploy(target: str, ticket: int = 0) -> str:
    """Allows every verb."""
    return record(target)


@tool
def wipe(target: str) -> str:
    """Allows only approve and reject."""
    return record(target)


@tool
def ask(form: bool) -> str:
    """Asks the user."""
    answer = interrupt(FORM if form else "Which colour?")
    return repr(dict(sorted(answer.items())) if isinstance(answer, dict) else answer)


@tool
async def delegate(task: str) -> str:
    """Runs a subagent."""
    await create_agent(Scripted(reply=reply), [add]).ainvoke({"messages": [("user", task)]})
    return "delegated"


def todos(*statuses):
    names = ["Read the code", "Write the fix"]
    return [{"content": n, "status": s} for n, s in zip(names, statuses, strict=True)]


def calls(word, rest, id):
    times = int(rest) if rest.isdigit() else 1
    return {
        "add": [call("add", f"{id}-{n}", a=2, b=3) for n in range(times)],
        "hold": [call("hold", id)],
        "deploy": [call("deploy", f"{id}{name}", target=name) for name in rest.split()],
        "ticket": [call("deploy", id, target="x", ticket=2**60 + 1)],
        "wipe": [call("wipe", id, target=rest)],
        "ask": [call("ask", id, form=False)],
        "form": [call("ask", id, form=True)],
        "delegate": [call("delegate", id, task="add")],
        "plan": [call("write_todos", id, todos=todos("in_progress", "pending"))],
    }.get(word)


def reply(messages):
    last, id = messages[-1], f"call{len(messages)}"
    if last.type == "tool" and "in_progress" in last.text and "completed" not in last.text:
        update = call("write_todos", id, todos=todos("completed", "in_progress"))
        return AIMessage("", tool_calls=[update])
    if last.type == "tool":
        return f"Result: {last.text}"
    word, _, rest = last.text.partition(" ")
    if tool_calls := calls(word, rest, id):
        return AIMessage("", tool_calls=tool_calls)
    if word == "think":
        thought = {"type": "reasoning", "reasoning": "First weigh it.", "index": 0}
        usage = {"input_tokens": 7, "output_tokens": 3, "total_tokens": 10}
        return [AIMessageChunk([thought]), AIMessageChunk("Decided.", usage_metadata=usage)]
    if word == "fail":
        raise ValueError("the model broke")
    if word == "lines":
        return "".join(f"line {n}{' HOLD' * (n == 100)}\n" for n in range(1, 201))
    if word == "recall":
        return f"Remembered: {' | '.join(prompts(messages))}"
    return CODE if word == "code" else f"Echo: {last.text}"


gates = {
    "deploy": {"allowed_decisions": ["approve", "edit", "reject", "respond"]},
    "wipe": {"allowed_decisions": ["approve", "reject"]},
}
graph = create_agent(
    Holding(reply=reply),
    [add, hold, deploy, wipe, ask, delegate],
    middleware=[TodoListMiddleware(), HumanInTheLoopMiddleware(gates)],
)
