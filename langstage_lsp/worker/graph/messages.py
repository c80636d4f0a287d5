"""Reads LangChain messages, in all the forms that nodes return them."""

import re
import uuid
from collections.abc import Iterator
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    ToolMessage,
    convert_to_messages,
)

from langstage_lsp.protocol.codec import dumps
from langstage_lsp.protocol.values import fields_of, jsonable, readable

USER_ID = "langstage-"  # marks the messages that the user sent
CUT_OFF = "This call was cancelled or cut off before it finished."
_CHAT_KEY = re.compile("message|history|chat|conversation", re.IGNORECASE)
_ROLES = ("assistant", "ai", "tool", "user", "human")


def user_message(content: Any) -> HumanMessage:
    return HumanMessage(content, id=f"{USER_ID}{uuid.uuid4()}")


def lists_in(update: Any) -> Iterator[list[Any]]:
    """Each list in a state or an update that may hold messages."""
    fields = None if _is_message(update) else fields_of(update)
    for key, value in [("messages", update)] if fields is None else fields.items():
        value = getattr(value, "value", value) if type(value).__name__ == "Overwrite" else value
        items = [value] if _is_message(value) else value
        if not (isinstance(items, list | tuple) and items and _is_message(items[-1])):
            continue
        # Elsewhere, dicts with roles are more likely examples for a prompt.
        if isinstance(items[-1], BaseMessage) or _CHAT_KEY.search(str(key)):
            yield items if isinstance(items, list) else list(items)


def is_prompt(item: Any, sent: list[Any]) -> bool:
    """Whether the user sent it. An agent that keeps its own history may have dropped our id."""
    if isinstance(key := identity(item), str) and key.startswith(USER_ID):
        return True
    message = as_message(item)
    return isinstance(message, HumanMessage) and (not sent or message.content in sent)


def identity(item: Any) -> object:
    """Its id or, for a message that has none, the object itself."""
    if isinstance(item, BaseMessage):
        return item.id or id(item)
    return (isinstance(item, dict) and item.get("id")) or id(item)


def as_message(item: Any) -> BaseMessage | None:
    if isinstance(item, BaseMessage):
        return item
    try:
        return convert_to_messages([item])[0]
    except (ValueError, TypeError, KeyError, NotImplementedError):
        return None


def parts(message: BaseMessage) -> tuple[str, str]:
    """The reasoning and the text, from any provider's blocks."""
    if isinstance(message.content, str) and not message.additional_kwargs:
        return "", readable(message.content)
    blocks: list[Any] = list(message.content_blocks)
    unknown = [block["value"] for block in blocks if block["type"] == "non_standard"]
    thoughts = [block.get("reasoning") for block in blocks if block["type"] == "reasoning"]
    thoughts += [block.get("thinking") for block in unknown]
    texts = [block.get("text") for block in blocks if block["type"] == "text"]
    return _joined(thoughts), _joined(texts)


def result_text(message: ToolMessage) -> str:
    if isinstance(message.content, str):
        return readable(message.content)
    return "\n".join(map(_block_text, message.content))


def unanswered_calls(state: Any) -> list[ToolMessage]:
    """A result, still without its text, for each tool call in the history that has none."""
    waiting: dict[str, str] = {}
    for message in filter(None, map(as_message, state)):
        if isinstance(message, AIMessage):
            waiting |= {call["id"]: call["name"] for call in message.tool_calls if call["id"]}
        elif isinstance(message, ToolMessage):
            waiting.pop(message.tool_call_id, None)
    return [
        ToolMessage("", tool_call_id=id, name=name, status="error") for id, name in waiting.items()
    ]


def _is_message(value: Any) -> bool:
    if isinstance(value, dict):
        return (value.get("role") or value.get("type")) in _ROLES and "content" in value
    if isinstance(value, tuple):
        return len(value) == 2 and isinstance(value[0], str) and value[0] in _ROLES
    return isinstance(value, BaseMessage)


def _joined(pieces: list[Any]) -> str:
    return readable("".join(piece for piece in pieces if isinstance(piece, str)))


def _block_text(block: Any) -> str:
    if isinstance(block, dict) and block.get("type") in ("image", "image_url", "audio", "file"):
        return f"[{block['type']}]"
    text = block.get("text", block) if isinstance(block, dict) else block
    return readable(text) if isinstance(text, str) else dumps(jsonable(text))
