"""An agent with the editor tools. A message is a JSON list of calls, made one after another."""

import json

from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from scripted import Scripted, call, prompts

from langstage_lsp.tools import editor_tools


def reply(messages):
    start = max(index for index, message in enumerate(messages) if message.type == "human")
    results = [message.text for message in messages[start:] if message.type == "tool"]
    calls = json.loads(prompts(messages)[-1])
    if len(results) == len(calls):
        return "```\n" + "\n".join(results) + "\n```"
    name, args = calls[len(results)]
    return AIMessage("", tool_calls=[call(name, f"call{len(messages)}", **args)])


graph = create_agent(Scripted(reply=reply), editor_tools())
