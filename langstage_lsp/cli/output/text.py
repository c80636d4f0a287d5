"""Makes text from a model, a tool or a file fit to reach a terminal."""

import json
import re
from typing import Any

_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
_INVISIBLE = "\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f"
_CONTROL = re.compile(f"[{_CONTROLS}]")
_DECEPTIVE = re.compile(f"[{_CONTROLS}{_INVISIBLE}]")
_RETURN_AT_END = re.compile("\r$", re.MULTILINE)
_COLOUR = re.compile("\x1b\\[[0-9;]*m")


def harmless(text: str) -> str:
    """Spells out control characters, so that they are seen and not obeyed."""
    return _CONTROL.sub(_spelled, _RETURN_AT_END.sub("", text))


def exact(text: str) -> str:
    """For what is being approved: also spells out what is invisible, or reorders a line."""
    return _DECEPTIVE.sub(_spelled, _RETURN_AT_END.sub("", text))


def uncoloured(text: str) -> str:
    """For the output of programs, whose colour codes would only be clutter when spelled out."""
    return _COLOUR.sub("", text)


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(harmless(text[: limit * 4]).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else f"{line[: limit - 3]}..."


def as_text(value: Any, indent: int | None = None) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def signature(args: Any) -> str:
    """A tool call's arguments, at a glance."""
    if not isinstance(args, dict):
        return one_line(as_text(args))
    return one_line(", ".join(f"{k}: {one_line(as_text(v), 80)}" for k, v in args.items()))


def _spelled(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()
