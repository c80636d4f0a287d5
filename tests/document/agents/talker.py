"""`count N` streams N words, `wait` streams until the file `go` exists, and `deploy X` asks."""

import asyncio
from pathlib import Path

from approvals import gated
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from scripted import Scripted, call, prompts

Path("loaded").touch()


def reply(messages):
    last = messages[-1]
    verb, _, rest = last.text.partition(" ")
    if last.type == "tool":
        return f"Got: {last.text}"
    if verb == "count":
        return " ".join(f"w{number}🎉" for number in range(int(rest))) + " Counted."
    if verb == "deploy":
        calls = [call("deploy", f"{t}-{len(messages)}", target=t) for t in rest.split()]
        return AIMessage("", tool_calls=calls)
    if verb == "recall":
        return f"Recalled {prompts(messages)}"
    return f"{last.text}\nEchoed."


class Talker(Scripted):
    async def _astream(self, messages, stop=None, run_manager=None, **kwargs):
        if messages[-1].text != "wait":
            async for chunk in super()._astream(messages):
                yield chunk
            return
        yield ChatGenerationChunk(message=AIMessageChunk("Streaming é🎉"))
        while not Path("go").exists():
            await asyncio.sleep(0.1)
            yield ChatGenerationChunk(message=AIMessageChunk("."))
        yield ChatGenerationChunk(message=AIMessageChunk("\nFinished."))


graph = gated("approve", "edit", "reject", "respond", model=Talker(reply=reply, delay=0.002))
