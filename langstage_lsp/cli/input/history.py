"""The messages that Up recalls. Each is kept with its conversation, and is deleted with it."""

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path

from langstage_lsp.storage.folders import conversation_folder, make_private

_FILE = "typed.jsonl"


def remember(state: Path, conversation: str, message: str) -> None:
    with contextlib.suppress(OSError):  # the store says what is wrong with its folder
        path = make_private(conversation_folder(state, conversation)) / _FILE
        path.touch(mode=0o600)
        with path.open("a", encoding="ascii") as file:
            file.write(json.dumps([time.time_ns(), message]) + "\n")


def recalled(state: Path) -> list[str]:
    """From every conversation, oldest first."""
    files = conversation_folder(state, "").parent.glob(f"*/{_FILE}")
    return [message for _, message in sorted(entry for path in files for entry in _read(path))]


def _read(path: Path) -> Iterator[tuple[int, str]]:
    with contextlib.suppress(OSError):
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # a crash cut it short
                when, message = json.loads(line)
                yield when, message
