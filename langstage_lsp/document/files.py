"""Where chat documents are kept: in the private folder that is deleted with the conversation."""

import contextlib
import os
import shutil
from pathlib import Path

from langstage_lsp.document import layout
from langstage_lsp.storage.database import StorageError
from langstage_lsp.storage.folders import conversation_folder, make_private

_CHAT = "chat.md"
_ID = "conversation"


def chat_path(state: Path, conversation: str) -> Path:
    return conversation_folder(state, conversation) / _CHAT


def conversation_at(state: Path, path: Path) -> str | None:
    """None unless this is a chat document. No file in a workspace can pass for one."""
    if path.name != _CHAT or not path.is_relative_to(state):
        return None
    conversation = _read(path.with_name(_ID))
    return conversation if chat_path(state, conversation) == path else None


def write(state: Path, conversation: str, history: str, draft: str) -> str:
    """Keeps a draft that was saved in the file, and returns the file's new text."""
    path = chat_path(state, conversation)
    saved = _read(path)
    parts = layout.split(saved)
    text = (layout.compose(history, parts.draft) if parts else layout.compose(history)) + draft
    try:
        make_private(path.parent)
        _write(path.with_name(_ID), conversation)
        if text != saved:
            _write(path, text)
    except OSError as error:
        raise StorageError(path, error.strerror) from None
    return text


def discard_if_blank(state: Path, conversation: str) -> None:
    """For a new chat that was never sent, which no deletion would clear away."""
    path = chat_path(state, conversation)
    if (parts := layout.split(_read(path))) and not parts.draft.strip():
        shutil.rmtree(path.parent, ignore_errors=True)


def _read(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_bytes().decode(errors="replace")
    return ""


def _write(path: Path, text: str) -> None:
    fresh = path.with_suffix(f".{os.getpid()}")  # a full disk must not take the draft with it
    fresh.touch(0o600)
    fresh.write_bytes(text.encode(errors="replace"))
    fresh.replace(path)
