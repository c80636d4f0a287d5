"""An agent with the editor tools. A message that is a JSON list of calls makes those, in turn."""

import json

from langchain.agents import create_agent
from langchain_core.messages import AIMessage

from langstage_lsp.tools import editor_tools
from tests.agents.scripted import Scripted, call


def reply(messages):
    start = max(index for index, message in enumerate(messages) if message.type == "human")
    asked = messages[start]
    if not asked.text.startswith("[["):
        kinds = [block["type"] for block in asked.content_blocks]
        return f"Got {kinds}: {asked.text}\n\nThat is all."
    results = [message.text for message in messages[start:] if message.type == "tool"]
    calls = json.loads(asked.text)
    if len(results) == len(calls):
        return f"Finished at message {len(messages)}."
    name, args = calls[len(results)]
    return AIMessage("", tool_calls=[call(name, f"call{len(messages)}", **args)])


graph = create_agent(Scripted(reply=reply), editor_tools())
