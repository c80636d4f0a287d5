"""An agent that keeps notes, and asks before it deletes one.

langstage-lsp --agent examples/approval.py:graph --model openai:gpt-5-mini --repl
"""

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import tool

NOTES = {"groceries": "Rye, butter, marmalade", "travel": "The ferry leaves at nine"}


@tool
def read_notes() -> dict[str, str]:
    """Return every note, by name."""
    return NOTES


@tool
def delete_note(name: str) -> str:
    """Delete the note with this name."""
    return f"Deleted {name}." if NOTES.pop(name, None) else f"There is no note called {name}."


def graph(config):
    return create_agent(
        config["configurable"].get("model", "openai:gpt-5-mini"),
        [read_notes, delete_note],
        middleware=[HumanInTheLoopMiddleware({"delete_note": True})],
    )
