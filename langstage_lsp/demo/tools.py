"""`--demo=tools`: shows a tool call, reasoning, an approval, a plan and a form.

Its tools only return text. None touches a file or the network.
"""

import json
import uuid
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    TodoListMiddleware,
)
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tools import tool
from langgraph.types import interrupt

from langstage_lsp.demo.model import ScriptedModel

HINT = "Try `use a tool`, `think`, `ask me`, `plan` or `form`."
STEPS = ["Read the request", "Draft an answer", "Check it"]
FORM = {
    "title": "Plan a release",
    "markdown": "Nothing is released: this only shows a **form**.",
    "questions": [
        {"id": "name", "kind": "text", "label": "Release name", "required": True},
        {
            "id": "channel",
            "kind": "single_choice",
            "label": "Channel",
            "options": ["stable", "beta"],
            "default": "beta",
        },
        {
            "id": "systems",
            "kind": "multi_choice",
            "label": "Systems",
            "options": ["Linux", "macOS", "Windows"],
        },
        {"id": "share", "kind": "number", "label": "Percent of users", "default": 10},
        {"id": "announce", "kind": "boolean", "label": "Announce it", "default": False},
    ],
}


@tool
def count_words(text: str) -> str:
    """Count the words in a text."""
    return f"{len(text.split())} words"


@tool
def send_greeting(to: str, text: str) -> str:
    """Pretend to send a greeting."""
    return f"Pretended to send {text!r} to {to}."


@tool
def plan_release() -> str:
    """Ask the user about a release."""
    answers = interrupt(FORM)
    return "The form was declined." if answers is None else json.dumps(answers, ensure_ascii=False)


def script(history: list[BaseMessage]) -> AIMessage:
    asked_at = max(index for index, message in enumerate(history) if message.type == "human")
    said = history[asked_at].text
    results = [message for message in history[asked_at:] if message.type == "tool"]
    if results and results[-1].name == "write_todos":
        return _plan(done=len(results))
    if results:
        return AIMessage(f"`{results[-1].name}` came back with: {results[-1].text}")
    words = f" {' '.join(word.strip('`.,:;!?') for word in said.lower().split())} "
    if " use a tool " in words:
        return _call("I will count your words.", "count_words", text=said)
    if " ask me " in words:
        return _call("This one needs your approval.", "send_greeting", to="world", text="Hello!")
    if " think " in words:
        thought = "Six sevens are five sevens and one more: 35 and 7."
        return AIMessage("6 × 7 is **42**.", additional_kwargs={"reasoning_content": thought})
    if " plan " in words:
        return _plan(done=0)
    if " form " in words:
        return _call("I have a few questions.", "plan_release")
    return AIMessage(f"You said: {said}\n\n{HINT}")


def _plan(done: int) -> AIMessage:
    if done > len(STEPS):
        return AIMessage("Every step is done.")
    statuses = ["completed"] * done + ["in_progress"] + ["pending"] * len(STEPS)
    todos = [{"content": step, "status": s} for step, s in zip(STEPS, statuses, strict=False)]
    return _call("", "write_todos", todos=todos)


def _call(words: str, name: str, /, **args: Any) -> AIMessage:
    return AIMessage(words, tool_calls=[{"name": name, "args": args, "id": uuid.uuid4().hex}])


middleware: list[AgentMiddleware[Any, Any, Any]] = [
    TodoListMiddleware(),
    HumanInTheLoopMiddleware(
        {
            "send_greeting": {
                "allowed_decisions": ["approve", "edit", "reject", "respond"],
                "description": "Send a greeting. This is a demo, so nothing is really sent.",
            }
        }
    ),
]
graph = create_agent(
    ScriptedModel(script=script, pause=0.01),
    [count_words, send_greeting, plan_release],
    middleware=middleware,
)
