"""Fits a user's text into a graph's own input."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, Any, NotRequired, Required, get_args, get_origin

from langchain_core.messages import BaseMessage, HumanMessage
from langgraph.channels import LastValue
from langgraph.constants import START

from langstage_lsp.protocol.codec import loads
from langstage_lsp.worker.failures import AgentError

_PROMPT_FIELDS = ("input", "question", "query", "prompt", "message", "user_input", "text")


class Inputs:
    """`history` is the state's list of messages. With no reducer, each input must hold it whole."""

    def __init__(self, graph: Any) -> None:
        builder = getattr(graph, "builder", None)
        self._fields: Mapping[str, Any] = builder.schemas[builder.input_schema] if builder else {}
        self._functional = builder is None
        self._argument = getattr(graph.channels.get(START), "ValueType", None)
        lists = [name for name, channel in self._fields.items() if _holds_messages(name, channel)]
        self.history = "messages" if "messages" in lists else next(iter(lists), None)
        kind = self._fields[self.history].ValueType if self.history else None
        self._item = _item_type(kind)
        self.chats = bool(self.history) and self._item is not str
        declared = getattr(builder, "output_schema", None) is not getattr(
            builder, "state_schema", None
        )
        self.outputs: list[str] = list(graph.output_channels) if declared else []
        self.needs_history = isinstance(self._fields.get(self.history or ""), LastValue)

    def of(self, messages: list[BaseMessage]) -> Any:
        if self.history:
            return {self.history: list(map(self._as_item, messages))}
        text = "\n\n".join(message.text for message in messages)
        if self._functional:
            if (get_origin(self._argument) or self._argument) is list:
                return messages
            return text if self._argument is str else {"messages": messages}
        if "__root__" in self._fields:
            return messages
        return _as_fields(text, self._fields) or {self._prompt_field(): text}

    def _as_item(self, message: Any) -> Any:
        """The user's message, in the form that the list's annotation asks for."""
        if not isinstance(message, HumanMessage) or self._item not in (str, dict):
            return message
        return (
            str(message.text) if self._item is str else {"role": "user", "content": message.content}
        )

    def _prompt_field(self) -> str:
        texts = [name for name, channel in self._fields.items() if _may_be(channel.ValueType, str)]
        if not texts:
            raise AgentError(
                "This graph's input has no messages and no text field. "
                f"Send a JSON object with its fields: {', '.join(self._fields)}."
            )
        return next((name for name in _PROMPT_FIELDS if name in texts), texts[0])


def message_lists(graph: Any) -> list[str]:
    """Every list of messages in the state, whether or not it is an input."""
    channels = getattr(getattr(graph, "builder", None), "channels", {})
    return [name for name, channel in channels.items() if _holds_messages(name, channel)]


def context_for(graph: Any, configurable: dict[str, Any]) -> Any:
    """The `[configurable]` values that the graph's context schema has fields for."""
    schema = getattr(graph, "context_schema", None)
    if schema is None:
        return None
    if dataclasses.is_dataclass(schema):
        names = {field.name for field in dataclasses.fields(schema) if field.init}
    else:
        names = set(getattr(schema, "model_fields", configurable))
    values = {name: value for name, value in configurable.items() if name in names}
    try:
        return schema(**values)
    except (TypeError, ValueError) as error:
        if not values:  # the agent may not need one
            return None
        raise AgentError(f"[configurable] does not fit the agent's context: {error}") from None


def _holds_messages(name: str, channel: Any) -> bool:
    if name == "__root__":
        return False
    reducer = getattr(getattr(channel, "operator", None), "__name__", "")
    return (
        (name == "messages" and channel.ValueType is not str)
        or "add_messages" in reducer
        or ("langchain_core.messages" in str(channel.ValueType) and "[" in str(channel.ValueType))
    )


def _item_type(annotation: Any) -> Any:
    first = next(iter(get_args(annotation)), None)
    if get_origin(annotation) in (Annotated, Required, NotRequired):
        return _item_type(first)
    return get_origin(first) or first


def _may_be(annotation: Any, kind: type) -> bool:
    if get_origin(annotation) in (list, dict, set, tuple):
        return False
    return annotation is kind or any(_may_be(inner, kind) for inner in get_args(annotation))


def _as_fields(text: str, fields: Mapping[str, Any]) -> dict[str, Any] | None:
    try:
        value = loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) and value.keys() <= fields.keys() else None
