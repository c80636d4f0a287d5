"""Works out which tool call a thing runs inside, where no callback can tell."""

from typing import Any


class Nesting:
    """A prebuilt agent runs each call as a task of its own, whose input is that call."""

    def __init__(self) -> None:
        self._calls: dict[str, str] = {}

    def note(self, namespace: str, input: Any) -> None:
        call = input[0] if isinstance(input, list) and len(input) == 1 else input
        call = call.get("tool_call", call) if isinstance(call, dict) else None
        if isinstance(call, dict) and call.get("type") == "tool_call" and call.get("id"):
            self._calls[namespace] = str(call["id"])

    def parent(self, namespace: str) -> str | None:
        while namespace and namespace not in self._calls:
            namespace = namespace.rpartition("|")[0]
        return self._calls.get(namespace)
