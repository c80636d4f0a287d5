"""Where state lives. Never in the workspace, where a cloned repository could plant it."""

import os
from pathlib import Path

import platformdirs

from langstage_lsp.protocol.digests import digest


def state_folder(workspace: Path) -> Path:
    root = os.environ.get("LANGSTAGE_STATE_DIR") or platformdirs.user_state_dir("langstage-lsp")
    return Path(root).expanduser().resolve() / file_name(os.path.normcase(workspace))


def conversation_folder(state: Path, conversation: str) -> Path:
    """For files that must go when the conversation is deleted."""
    return state / "files" / file_name(conversation)


def file_name(key: str) -> str:
    """A short name that is safe on any file system, whatever `key` holds."""
    return digest(key.encode(errors="surrogatepass"))


def make_private(folder: Path) -> Path:
    """Makes the folder, and any above it that are missing, for this user alone."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder
