"""A reviewer that waits for the file `go`, asks to run one gated tool, and then reports."""

import json

from agent import deploy, wait
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from scripted import Scripted, call, prompts

FINDINGS = [{"path": "cart.txt", "line": 2, "severity": "error", "message": "Tax is added twice."}]


def reply(messages):
    task, *steering = prompts(messages)
    if "TICKET" in task:
        return "The ticket says: " + next(line for line in task.splitlines() if "TICKET" in line)
    match sum(message.type == "tool" for message in messages):
        case 0:
            return AIMessage("", tool_calls=[call("wait", "w", file="go")])
        case 1:
            return AIMessage("", tool_calls=[call("deploy", "d", target="preview")])
    saw = "the change" if "+tax + tax" in task else "nothing"
    return f"Saw {saw}. Told: {' / '.join(steering)}.\n\n```json\n{json.dumps(FINDINGS)}\n```"


graph = create_agent(
    Scripted(reply=reply), [wait, deploy], middleware=[HumanInTheLoopMiddleware({"deploy": True})]
)
