"""Reviews a diff: waits to be steered, asks to run a check, and reports one finding."""

import asyncio
import json
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from tests.agents.scripted import Scripted, call, prompts

FINDINGS = [{"path": "shop.py", "line": 2, "severity": "error", "message": "Divides by zero."}]


@tool
async def study() -> str:
    """Waits for the test."""
    while not Path("release").exists():
        await asyncio.sleep(0.02)
    return "studied"


@tool
def check() -> str:
    """Needs approval."""
    return "checks pass"


def reply(messages):
    step = sum(message.type == "tool" for message in messages)
    if step < 2:
        return AIMessage("", tool_calls=[call(["study", "check"][step], f"call{step}")])
    said = "\n".join(prompts(messages))
    seen = [word for word in ("total / 0", "pennies", "SHOP-7 text") if word in said]
    return f"I saw {seen}.\n\n```json\n{json.dumps(FINDINGS)}\n```"


gate = HumanInTheLoopMiddleware({"check": True})
graph = create_agent(Scripted(reply=reply), [study, check], middleware=[gate])
