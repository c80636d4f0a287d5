"""Reviewers that log each prompt to the file named by REVIEW_LOG, outside the repository."""

import json
import os
import time
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import tool
from langchain_core.messages import AIMessage
from scripted import Scripted, call, prompts

from langstage_lsp.tools import editor_tools

LOG = Path(os.environ["REVIEW_LOG"])
FINDINGS = [
    {"path": "shop.py", "line": 2, "severity": "error", "message": "Divides by zero."},
    {"path": "../outside.py", "line": 1, "severity": "error", "message": "Not in the project."},
    {"path": "shop.py", "line": "somewhere"},
]


def log(**entry):
    with LOG.open("a") as file:
        file.write(json.dumps(entry) + "\n")


@tool
def check(target: str) -> str:
    """Run a check."""
    log(ran=target)
    return "passed"


def review(messages):
    said = prompts(messages)
    log(prompt=said[-1], said=len(said))
    return f"Report {len(said)}.\n\n```json\n{json.dumps(FINDINGS)}\n```"


def check_first(messages):
    if len(messages) == 1:
        return AIMessage("Checking.", tool_calls=[call("check", "c1", target="tests")])
    return review(messages)


def check_twice(messages):
    if len(messages) == 1:
        return AIMessage("", tool_calls=[call("check", t, target=t) for t in ("lint", "tests")])
    return review(messages)


def when_told(messages, then=review):
    log(waiting=True)
    while not LOG.with_suffix(".go").exists():
        time.sleep(0.02)
    return then(messages)


def fail_later(messages):
    if len(messages) > 1:
        raise RuntimeError("out of credit")
    return review(messages)


def write_first(messages):
    if len(messages) == 1:
        return AIMessage(
            "", tool_calls=[call("write_file", "w", file_path="shop.py", content="FIXED\n")]
        )
    return messages[-1].text


def check_something_huge(messages):
    if len(messages) == 1:
        huge = call("check", "c1", target="x" * 9 * 2**20)
        return AIMessage("", tool_calls=[huge])
    return review(messages)


def agent(reply, verbs=("approve", "edit", "reject")):
    gate = HumanInTheLoopMiddleware({"check": {"allowed_decisions": list(verbs)}})
    return create_agent(Scripted(reply=reply), [check], middleware=[gate])


def configured(config):
    seen = {key: config["configurable"].get(key) for key in ("model", "capabilities")}
    return agent(lambda _: json.dumps(seen | {"socket": os.environ.get("LANGSTAGE_SOCKET")}))


graph = agent(review)
gated = agent(check_first)
twice = agent(check_twice)
insistent = agent(check_first, ["approve"])
gated_then_held = agent(lambda m: check_first(m) if len(m) == 1 else when_told(m))
held = agent(when_told)
held_then_gated = agent(lambda messages: when_told(messages, check_first))
huge = agent(check_something_huge)
writer = create_agent(Scripted(reply=write_first), editor_tools())
failing = agent(fail_later)
