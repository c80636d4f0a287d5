"""Makes text from a model, a tool or a file fit to reach a terminal."""

import re
from typing import Any

from langstage_lsp.display import CONTROLS, INVISIBLE, as_text, one_line

_CONTROL = re.compile(f"[{CONTROLS}]")
_DECEPTIVE = re.compile(f"[{CONTROLS}{INVISIBLE}]")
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


def signature(args: Any) -> str:
    """A tool call's arguments, at a glance."""
    if not isinstance(args, dict):
        return one_line(as_text(args))
    return one_line(", ".join(f"{k}: {one_line(as_text(v), 80)}" for k, v in args.items()))


def _spelled(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()
