"""Keeps what a model, a tool or a user wrote from passing for a part of the document."""

import json
import re

from langstage_lsp.display import CONTROLS, INVISIBLE

_DECEPTIVE = re.compile(f"[{CONTROLS}{INVISIBLE}]")
_HEADING = re.compile(r"(?<=\n)([ \t>]*)(?=#+[ \t]*(?:You|Agent|Question)\b)")
_FILE_VARIABLES = re.compile("(?<=local variables):", re.IGNORECASE)  # Emacs would obey these
_UNDECIDED = re.compile(r"(?<=\n)[ \t>]*+(?:#++[ \t]*+\w{0,8})?\Z")
_CONTEXT = len("local variables")


def escaped(text: str) -> str:
    stream = Escaper()
    return stream.feed(text) + stream.flush()


def visible(text: str) -> str:
    """For a draft, where a heading does no harm. In JSON, the result means what the text did."""
    return _FILE_VARIABLES.sub(r"\\u003a", _spelled_out(text))


class Escaper:
    """Gives the same text however it is cut into pieces, and never takes any back."""

    def __init__(self) -> None:
        self._before = "\n"
        self._held = ""

    def feed(self, piece: str) -> str:
        """Holds back the start of a line until it is clear whether that is a heading."""
        text = self._held + _spelled_out(piece)
        undecided = _UNDECIDED.search(self._before[-1] + text)
        cut = undecided.start() - 1 if undecided else len(text)
        self._held = text[cut:]
        return self._release(text[:cut])

    def flush(self) -> str:
        held, self._held = self._held, ""
        return self._release(held)

    def _release(self, text: str) -> str:
        before, self._before = self._before, (self._before + text)[-_CONTEXT:]
        before = before.replace(":", " ")
        text = _FILE_VARIABLES.sub(r"\\:", before + text)[len(before) :]
        return _HEADING.sub(r"\1\\", before[-1] + text)[1:]


def _spelled_out(text: str) -> str:
    return _DECEPTIVE.sub(lambda found: json.dumps(found[0])[1:-1], text.replace("\r", ""))
