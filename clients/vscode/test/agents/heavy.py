"""The benchmark's agent. A message names a job and its size, and every turn ends with reply.md."""

from pathlib import Path

from langchain.agents import create_agent
from langchain.tools import tool
from langchain_core.messages import AIMessage, AIMessageChunk
from scripted import Scripted, call

from langstage_lsp.tools import editor_tools

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}  # the total proves the turns
CALLS_AT_ONCE = 10


@tool
def fetch(lines: int) -> str:
    """Return lines of 100 bytes."""
    return "".join(f"{number:<99}\n" for number in range(lines))


def reply(messages):
    start = next(n for n in reversed(range(len(messages))) if messages[n].type == "human")
    job, _, size = messages[start].text.partition(" ")
    done, key = sum(message.type == "tool" for message in messages[start:]), len(messages)
    match job:
        case "stream":
            return Path("long.md").read_text()
        case "result" if not done:
            calls = [call("fetch", f"{key}", lines=int(size) * 10_000)]
        case "calls" if done < int(size):
            calls = [call("fetch", f"{key}-{n}", lines=1) for n in range(CALLS_AT_ONCE)]
        case "diff" if not done:
            text = "".join(f"value_{n} = compute({n})\n" for n in range(int(size)))
            calls = [call("write_file", f"{key}", file_path="new.py", content=text)]
        case _:
            return [AIMessageChunk(Path("reply.md").read_text(), usage_metadata=USAGE)]
    return AIMessage("", tool_calls=calls)


graph = create_agent(Scripted(reply=reply), [fetch, *editor_tools()])
