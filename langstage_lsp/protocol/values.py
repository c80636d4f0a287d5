"""Makes any Python value fit to travel as JSON."""

import math
from collections.abc import Mapping
from typing import Any

MAX_DEPTH = 100


def jsonable(value: Any, enclosing: tuple[int, ...] = ()) -> Any:
    """A copy, with readable text in place of whatever JSON cannot hold."""
    if isinstance(value, str):
        return readable(value)
    if value is None:
        return None
    if isinstance(value, int):  # Python refuses to write or read a longer one in decimal
        return value if value.bit_length() < 10_000 else hex(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if id(value) in enclosing:
        return "(circular reference)"
    if len(enclosing) == MAX_DEPTH:
        return "(nested too deeply)"
    try:
        return _jsonable_object(value, (*enclosing, id(value)))
    except Exception:  # the agent's own __str__ or __iter__ may raise anything
        return f"<{type(value).__name__}>"


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """The contents of a mapping, a pydantic model or a dataclass."""
    if isinstance(value, Mapping):
        return value
    kind = type(value)
    names = getattr(kind, "model_fields", None) or getattr(kind, "__dataclass_fields__", None)
    return names and {name: getattr(value, name) for name in names}


def readable(text: str) -> str:
    """Spells out lone surrogates, which strict JSON readers and SQLite refuse."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def too_deep(value: Any, limit: int = MAX_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return limit == 0 or any(too_deep(item, limit - 1) for item in items)


def _jsonable_object(value: Any, enclosing: tuple[int, ...]) -> Any:
    if isinstance(value, list | tuple):
        return [jsonable(item, enclosing) for item in value]
    if (fields := fields_of(value)) is not None:
        return {readable(str(key)): jsonable(item, enclosing) for key, item in fields.items()}
    return readable(str(value))
