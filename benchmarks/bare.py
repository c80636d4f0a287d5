"""The limit: the same agent under `graph.astream`, in one process, with no host and no disk.

`benchmarks.peer` runs this in a scratch project, and reads the figures that it prints.
"""

import asyncio
import json
import time
from statistics import median

from benchmarks.bench import kilobyte_prompts
from langstage_lsp.startup import importing


async def measure():
    with importing(without=()):  # the same collector settings as ours
        from langgraph.checkpoint.memory import InMemorySaver
        from subject import graph

    graph.checkpointer = InMemorySaver()

    async def turn(text, thread):
        began, config = time.perf_counter(), {"configurable": {"thread_id": thread}}
        modes = ["messages", "updates", "custom"]
        async for _ in graph.astream({"messages": [("user", text)]}, config, stream_mode=modes):
            pass
        return time.perf_counter() - began

    await turn("hello", "warm")
    short = [await turn("hello", f"short{n}") for n in range(50)]
    long = [await turn("tokens 5000", f"long{n}") for n in range(9)]
    deep = [await turn(prompt, "deep") for prompt in kilobyte_prompts(205)]
    together = await asyncio.gather(*(turn("nap", f"nap{n}") for n in range(8)))
    return {
        "tokens": 5000 / median(long),
        "short": median(short) * 1000,
        "turn200": median(deep[-11:]) * 1000,
        "together": max(together),
    }


if __name__ == "__main__":
    print(json.dumps(asyncio.run(measure())))
