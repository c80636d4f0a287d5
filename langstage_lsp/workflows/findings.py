"""Reads the findings out of a report. What does not parse is passed over."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from attrs import frozen

from langstage_lsp.protocol.values import readable

Severity = Literal["error", "warning", "info", "hint"]

_FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,}).*$", re.MULTILINE)
_SEVERITIES: dict[Severity, tuple[str, ...]] = {
    "error": ("error", "critical", "blocker", "high"),
    "info": ("info", "information", "low", "minor", "note"),
    "hint": ("hint", "nit", "suggestion"),
}
_LAST_LINE = 2**31 - 1


@frozen
class Finding:
    """`line` counts from 1."""

    path: Path
    line: int
    severity: Severity
    message: str


def findings(report: str, folder: Path) -> list[Finding]:
    """Only those inside `folder`, each once."""
    found = (_finding(item, folder) for block in _FENCE.split(report)[1:] for item in _items(block))
    return list(dict.fromkeys(filter(None, found)))


def _items(block: str) -> Iterator[Any]:
    try:
        value = json.loads(block, strict=False)
    except (ValueError, RecursionError):
        return
    value = value.get("findings") if isinstance(value, dict) else value
    yield from value if isinstance(value, list) else ()


def _finding(item: Any, folder: Path) -> Finding | None:
    match item:
        case {"path": str(name), "line": int() | str() as line, "message": str(message)}:
            path = Path(os.path.normpath(folder / readable(name)))
            inside = path != folder and path.is_relative_to(folder) and "\0" not in name
            number = int(line) if re.fullmatch(r"[0-9]{1,10}", str(line)) else 0
            if inside and 1 <= number <= _LAST_LINE and message.strip():
                return Finding(path, number, _severity(item.get("severity")), readable(message))
    return None


def _severity(given: Any) -> Severity:
    word = given.lower() if isinstance(given, str) else None
    return next((severity for severity, words in _SEVERITIES.items() if word in words), "warning")
