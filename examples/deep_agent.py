"""A deep agent that plans, hands research to a subagent, and asks before it writes a file.

pip install deepagents
langstage-lsp --agent examples/deep_agent.py:graph --model openai:gpt-5-mini --repl
"""

from pathlib import Path

from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend
from langchain.agents.middleware import TodoListMiddleware
from langchain.chat_models import init_chat_model

READER = {
    "name": "reader",
    "description": "Reads the workspace's files and answers one question about them.",
    "system_prompt": "Read what you need, then answer in a few sentences.",
}


def graph(config):
    return create_deep_agent(
        init_chat_model(config["configurable"].get("model", "openai:gpt-5-mini")),
        system_prompt="You document this project. Plan first, and leave the reading to the reader.",
        subagents=[READER],
        middleware=[TodoListMiddleware()],
        backend=FilesystemBackend(root_dir=Path.cwd(), virtual_mode=True),
        interrupt_on={"write_file": True, "edit_file": True, "delete": True},
    )
