"""One agent for most tests. The first word of a message picks what it does."""

import asyncio
import json
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, TodoListMiddleware
from langchain.tools import tool
from langchain_core.messages import AIMessage, AIMessageChunk
from langgraph.types import interrupt
from scripted import Scripted, call, prompts

FORM = {
    "title": "Release details",
    "markdown": "Check the **plan** first.",
    "codeBlocks": [{"language": "bash", "value": "git push origin HEAD"}],
    "questions": [
        {"id": "name", "kind": "text", "label": "Name", "required": True},
        {"id": "copies", "kind": "number", "label": "Copies", "default": 2},
        {"id": "region", "kind": "single_choice", "label": "Region", "options": ["eu", "us"]},
        {"id": "checks", "kind": "multi_choice", "label": "Checks", "options": ["lint", "unit"]},
        {"id": "notify", "kind": "boolean", "label": "Notify", "default": False},
    ],
}
QUESTIONS = {
    "form": FORM,
    "short": {"questions": [{"id": "name", "kind": "text", "label": "Which name?"}]},
    "value": "What is the colour?",
}


@tool
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@tool
def deploy(target: str) -> str:
    """Deploy to a target, and record that in ran.log."""
    with open("ran.log", "a") as log:
        log.write(f"{target}\n")
    return f"deployed {target}"


@tool
def load(file: str) -> str:
    """Read a file."""
    return Path(file).read_text()


@tool
def ask(kind: str) -> str:
    """Ask the user a question."""
    return json.dumps(interrupt(QUESTIONS[kind]), sort_keys=True)


@tool
async def wait(file: str) -> str:
    """Wait until the test creates a file."""
    while not Path(file).exists():
        await asyncio.sleep(0.05)
    return f"{file} came"


def reply(messages):
    last = messages[-1]
    if last.type == "tool":
        return f"Got: {last.text[:1000]}"
    word, *rest = last.text.split() or [""]
    key = len(messages)
    match word:
        case "add":
            calls = [call("add", f"add{key}", a=2, b=3)]
        case "deploy":
            calls = [call("deploy", f"{target}{key}", target=target) for target in rest]
        case "load":
            calls = [call("load", f"load{key}", file=rest[0])]
        case "ask":
            calls = [call("ask", f"ask{key}", kind=rest[0])]
        case "wait":
            calls = [call("wait", f"wait{key}", file=rest[0])]
        case "plan":
            todos = [
                {"content": "Read the code", "status": "completed"},
                {"content": "Fix the bug", "status": "in_progress"},
            ]
            calls = [call("write_todos", f"plan{key}", todos=todos)]
        case "say":
            return Path(rest[0]).read_text()
        case "think":
            usage = {"input_tokens": 1200, "output_tokens": 34, "total_tokens": 1234}
            thought = [{"type": "reasoning", "reasoning": "Weighing it up.", "index": 0}]
            return [AIMessageChunk(thought), AIMessageChunk("Decided.", usage_metadata=usage)]
        case "fail":
            raise ValueError("the model fell over")
        case "recall":
            return "Remembered: " + " / ".join(prompts(messages)[:-1]) + "."
        case _:
            images = sum(block["type"] == "image" for block in last.content_blocks)
            return f"Heard: {last.text}" + f"\n\n({images} image)" * bool(images)
    return AIMessage("", tool_calls=calls)


gate = {"allowed_decisions": ["approve", "edit", "reject", "respond"], "description": "Goes live."}
graph = create_agent(
    Scripted(reply=reply),
    [add, deploy, load, ask, wait],
    middleware=[HumanInTheLoopMiddleware({"deploy": gate}), TodoListMiddleware()],
)
