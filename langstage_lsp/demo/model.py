"""A chat model whose replies come from a function."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, Self

from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk, ChatResult

_PACED_WORDS = 200  # a long paste is not echoed at reading speed


class ScriptedModel(BaseChatModel):
    """Streams `script(history)` a word at a time, with a `pause` in seconds between words."""

    script: Callable[[list[BaseMessage]], AIMessage]
    pause: float = 0.0

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **kwargs: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        return generate_from_stream(self._chunks(messages))

    async def _astream(
        self, messages: list[BaseMessage], *_: Any, **__: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        for count, chunk in enumerate(self._chunks(messages)):
            yield chunk
            await asyncio.sleep(self.pause if count < _PACED_WORDS else 0)

    def _chunks(self, messages: list[BaseMessage]) -> Iterator[ChatGenerationChunk]:
        reply = self.script(messages)
        thought = reply.additional_kwargs.get("reasoning_content", "")
        calls = [
            tool_call_chunk(name=c["name"], args=json.dumps(c["args"]), id=c["id"], index=index)
            for index, c in enumerate(reply.tool_calls)
        ]
        for word in _words(thought):
            piece = AIMessageChunk(content="", additional_kwargs={"reasoning_content": word})
            yield ChatGenerationChunk(message=piece)
        for word in _words(reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(content=word))
        yield ChatGenerationChunk(message=AIMessageChunk(content="", tool_call_chunks=calls))


def _words(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r"\S+\s*|\s+", text))
