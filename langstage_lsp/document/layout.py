"""The parts of a chat document: the history, the last heading, and the user's draft under it."""

import json
from pathlib import Path

from attrs import frozen

HEADING = "## You (type below, then pick a code action)"


@frozen
class Parts:
    """Texts have `\\n` endings. Offsets are into the document as the editor has it."""

    history: str
    history_end: int
    draft: str
    draft_start: int


def split(text: str) -> Parts | None:
    """None if the heading was deleted. It is the first such line, so a draft may quote it."""
    found = text.find(f"\n{HEADING}")
    if found < 0:
        return None
    end = found + 1
    for _ in range(2):  # the history's last line ends, and a blank one follows
        end -= 2 if text.endswith("\r\n", 0, end) else text.endswith("\n", 0, end)
    start = found + 1 + len(HEADING)
    return Parts(_plain(text[:end]).removeprefix("\ufeff"), end, _plain(text[start:]), start)


def compose(history: str, draft: str = "\n\n") -> str:
    return f"{history}\n\n{HEADING}{draft}"


def find_sent(text: str, sent: str, start: int = 0) -> int | None:
    """Where sent text still stands. In the middle of a line, the same words are new typing."""
    if text.startswith(sent, start):
        return start
    found = text.find(f"\n{sent}", start)
    return found + 1 if found >= 0 else None


def without(draft: str, sent: list[str]) -> str:
    for text in sent:
        if (start := find_sent(draft, text)) is not None:
            draft = draft[:start] + draft[start + len(text) :]
    return draft


def preamble(project: Path) -> str:
    """Emacs reads this line, and so gives the file to the project's server."""
    folder = json.dumps(f"{project.as_posix()}/", ensure_ascii=False).replace("-*-", r"-\*-")
    return f"<!-- -*- default-directory: {folder} -*- -->\n# LangStage"


def _plain(text: str) -> str:
    return text.replace("\r\n", "\n")
