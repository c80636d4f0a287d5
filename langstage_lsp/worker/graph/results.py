"""Finds the reply of a turn that added no message."""

import json
from typing import Any

from langchain_core.messages import AIMessage

from langstage_lsp.protocol.values import fields_of, jsonable, readable
from langstage_lsp.worker.graph.inputs import Inputs
from langstage_lsp.worker.graph.messages import as_message, lists_in, parts
from langstage_lsp.worker.graph.translator import Translator

_REPLY_FIELDS = ("output", "answer", "response", "reply", "result")


def say_result(translator: Translator, inputs: Inputs, resumed: bool) -> None:
    if translator.replied or not translator.updates:
        return
    node, last = translator.updates[-1]
    if not inputs.chats:
        updates = [update for _, update in translator.updates]
        reply = _in_fields(updates, inputs.outputs, anything=not translator.said)
    else:
        reply = None if resumed or translator.said else _repeated_message(last)
    if reply:
        translator.say(reply, node)


def _repeated_message(update: Any) -> str | None:
    """A reply with a fixed id takes its own place in the history, and so is not new there."""
    lone = [as_message(items[0]) for items in lists_in(update) if len(items) == 1]
    return next((parts(message)[1] for message in lone if isinstance(message, AIMessage)), None)


def _in_fields(updates: list[Any], outputs: list[str], anything: bool) -> str | None:
    """With `anything`, the last update will do."""
    written = {k: v for update in updates for k, v in (fields_of(update) or {}).items()}
    declared = {name: written[name] for name in outputs if name in written}
    for name in _REPLY_FIELDS:
        if isinstance(answer := (declared or written).get(name), str):
            return readable(answer)
    if not (declared or anything):
        return None
    value = only = jsonable(declared or updates[-1])
    if isinstance(only, dict) and len(only) == 1:
        ((name, only),) = only.items()
        only = only[-1] if name == "messages" and only else only
    if isinstance(only, str):
        return only
    return f"```json\n{json.dumps(value, indent=2, ensure_ascii=False)}\n```"
