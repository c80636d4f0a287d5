"""Agents that give the terminal something to draw."""

import asyncio
import json
import sys
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import tool
from langchain_core.messages import AIMessage
from scripted import Scripted, call, prompts

ESCAPES = "a\x1b]0;owned\x07b\x1b[2Jc\x9b31md\re&#27;[2J"

MARKDOWN = """\
## Retries

Use **exponential** backoff with `List<T>` <b>and</b> [jitter](https://example.com/jitter).

1. Wait
2. Try again
   - at most five times

```python
def delay(attempt):

    return min(2**attempt, 30)  # seconds
```

| Attempt | Delay |
| --- | --- |
| 1 | 2 s |

> The end."""


@tool
async def wait() -> str:
    """Run until the file `go` exists."""
    while not Path("go").exists():
        await asyncio.sleep(0.02)
    return "waited"


@tool
def shout(text: str) -> str:
    """Print, and return the text."""
    print(f"printed {text}")
    print(f"logged {text}", file=sys.stderr)
    return text


@tool
def deploy(target: str) -> str:
    """Record the target in `ran.log`."""
    Path("ran.log").write_text(target)
    return "deployed"


def reply(messages):
    last, said = messages[-1], prompts(messages)
    if last.type == "tool" and said[-1] == "wait then deploy" and last.name == "wait":
        return AIMessage("", tool_calls=[call("deploy", "d", target="web")])
    if last.type == "tool" and said[-1].startswith("escapes"):
        raise RuntimeError(ESCAPES)
    if last.type == "tool":
        return f"Got: {last.text}"
    match last.text.split():
        case ["markdown"]:
            return MARKDOWN
        case ["wait", *_]:
            return AIMessage("", tool_calls=[call("wait", f"w{len(messages)}")])
        case ["print"]:
            return AIMessage("", tool_calls=[call("shout", "s", text="hello")])
        case ["escapes", *_]:
            return AIMessage(ESCAPES, tool_calls=[call("shout", "s", text=ESCAPES)])
        case ["hidden"]:
            return AIMessage("", tool_calls=[call("deploy", "d", target=f"{ESCAPES}\u202e")])
        case ["words", count]:
            return "word " * int(count)
    return f"Heard {json.dumps(said, ensure_ascii=False)}"


graph = create_agent(
    Scripted(reply=reply),
    [wait, shout, deploy],
    middleware=[HumanInTheLoopMiddleware({"deploy": True})],
)
