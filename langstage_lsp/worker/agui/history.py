"""The conversation as AG-UI has it. In that protocol the client keeps it, and sends it whole."""

import uuid
from typing import Any

from attrs import Factory, asdict, define
from langgraph.checkpoint.base import empty_checkpoint

from langstage_lsp.protocol.pipe import EMPTY
from langstage_lsp.worker.checkpoints.saver import CompactSqliteSaver
from langstage_lsp.worker.graph.memory import thread_config
from langstage_lsp.worker.graph.messages import user_message

Json = dict[str, Any]


@define
class History:
    """`thread` is the endpoint's. It is `settled` if no run on it was left halfway.

    `answers` are those given so far to the open `interrupts`, and not yet sent.
    """

    thread: str
    messages: list[Json] = Factory(list)
    state: Any = Factory(dict)
    server_keeps_state: bool = False
    interrupts: list[Json] = Factory(list)
    answers: Json = Factory(dict)
    settled: bool = True


class Histories:
    """Kept as checkpoints, so that the front rolls back and erases them as it does a graph's."""

    def __init__(self, saver: CompactSqliteSaver) -> None:
        self._saver = saver

    def load(self, thread: str, checkpoint: str | None) -> tuple[History, str]:
        saved = (
            None
            if checkpoint == EMPTY
            else self._saver.get_tuple(thread_config(thread, checkpoint))
        )
        if saved is None:
            return History(thread), EMPTY
        return History(**saved.checkpoint["channel_values"]), saved.checkpoint["id"]

    def save(self, thread: str, history: History) -> None:
        checkpoint = empty_checkpoint()
        checkpoint["channel_values"] = asdict(history, recurse=False)
        self._saver.put(thread_config(thread), checkpoint, {}, {})


def prompt(content: Any) -> Json:
    message = user_message(content)
    parts = content if isinstance(content, str) else [*map(_part, message.content_blocks)]
    return {"id": message.id, "role": "user", "content": parts}


def tool_result(call: str, text: str, failed: bool, id: str | None = None) -> Json:
    result = {"id": id or uuid.uuid4().hex, "role": "tool", "toolCallId": call, "content": text}
    return {**result, "error": text} if failed else result


def calls_in(messages: list[Json]) -> dict[str, Json]:
    """The name and arguments of each call that has no result, by its id."""
    calls: dict[str, Json] = {}
    for message in messages:
        calls |= {call["id"]: call["function"] for call in message.get("toolCalls") or []}
        calls.pop(message.get("toolCallId", ""), None)
    return calls


def _part(block: Any) -> Json:
    if block["type"] != "image":
        return {"type": "text", "text": block["text"]}
    source = {"type": "data", "value": block["base64"], "mimeType": block["mime_type"]}
    return {"type": "image", "source": source}
