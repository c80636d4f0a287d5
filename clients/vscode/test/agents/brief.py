"""Answers with reply.md and counts one token a turn, so that the total proves the turns."""

from pathlib import Path

from langchain.agents import create_agent
from langchain_core.messages import AIMessageChunk
from scripted import Scripted

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


def reply(messages):
    return [AIMessageChunk(Path("reply.md").read_text(), usage_metadata=USAGE)]


graph = create_agent(Scripted(reply=reply))
