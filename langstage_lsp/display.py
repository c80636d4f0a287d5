"""Any value as text to show: on one line, as JSON, or in a markdown code block."""

import json
import re
from typing import Any, NamedTuple

# For character classes. A terminal obeys the first kind. The second hides text, or reorders it.
CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
INVISIBLE = "\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f"


def one_line(text: str, limit: int = 200) -> str:
    """At a cost that depends on `limit`, and not on `text`."""
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit and len(text) <= limit * 4 else f"{line[: limit - 3]}..."


def as_json(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def as_text(value: Any, indent: int | None = None) -> str:
    return value if isinstance(value, str) else as_json(value, indent)


def as_typed(answer: Any) -> str:
    """The answer to a form's question, as a user would type it."""
    if isinstance(answer, bool):
        return "yes" if answer else "no"
    if isinstance(answer, list):
        return ", ".join(map(str, answer))
    return "" if answer is None else str(answer)


def fenced(text: str, language: str = "") -> str:
    """A code block that nothing in `text` can close."""
    mark, body = _backticks(text, 3), text.removesuffix("\n")
    return f"{mark}{language}\n{body}\n{mark}"


def inline_code(line: str) -> str:
    mark = _backticks(line, 1)
    return f"{mark} {line} {mark}" if "`" in line or not line else f"`{line}`"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`" * least + "+", text))])


class Fence(NamedTuple):
    """How a code block was opened."""

    column: int
    mark: str

    @classmethod
    def opened_by(cls, line: str) -> "Fence | None":
        found = re.match(r"\s*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}+(?=[^`]*$)|~{3,})", line)
        return cls(found.start(1), found[1]) if found else None

    def is_closed_by(self, line: str) -> bool:
        mark = line.strip()
        is_mark = mark.startswith(self.mark) and not mark.strip(self.mark[0])
        return is_mark and line.index(mark) < self.column + 4
