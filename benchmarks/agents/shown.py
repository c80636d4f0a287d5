"""Agents whose turns are there to be drawn. `mixed 10 bye` is ten tokens, and then `BYE`."""

import itertools
import re

import subject
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from scripted import Scripted, call

from benchmarks.samples import MARKDOWN
from langstage_lsp.tools import editor_tools

SHAPES = {
    "mixed": ("", MARKDOWN),
    "paragraph": ("", "Some **bold** prose with `code` and no break. "),
    "code": ("```python\n", "total = add(total, 1)  # one more\n"),
    "list": ("", "- an item with *some* words\n"),
}


def reply(messages):
    verb, amount, word = next(m for m in reversed(messages) if m.type == "human").text.split()
    if messages[-1].type == "tool":
        return word.upper()
    if verb == "diff":
        text = "".join(f"total_{n} = add(price, {n})\n" for n in range(int(amount)))
        write = call("write_file", f"w{len(messages)}", file_path="new.py", content=text)
        return AIMessage("", tool_calls=[write])
    if verb not in SHAPES:
        return subject.reply([*messages[:-1], HumanMessage(f"{verb} {amount}")])
    opening, unit = SHAPES[verb]
    words = itertools.islice(itertools.cycle(re.findall(r"\S+\s*", unit)), int(amount))
    return f"{opening}{''.join(words)} {word.upper()}"


graph = create_agent(Scripted(reply=reply), [*subject.TOOLS, *editor_tools()])


def deep():
    from deepagents import create_deep_agent

    return create_deep_agent(Scripted(reply=reply), subject.TOOLS)
