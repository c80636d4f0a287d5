"""The user's editor, as attachments and the agent's tools see it."""

from pathlib import Path
from typing import Any

from langstage_lsp.protocol.calls import Method
from langstage_lsp.workspace.files import FileProblem
from langstage_lsp.workspace.text import Text


class Editor:
    """This one stands for no editor at all, as in the terminal."""

    @property
    def encoding(self) -> str:
        return "utf-16"

    def text(self, path: Path) -> Text | None:
        """None unless the file is open."""
        return None

    def methods(self) -> dict[str, Method]:
        """What the worker may call."""
        return {
            "editor.buffer": self.buffer,
            "editor.unsaved": self.unsaved,
            "editor.apply": self.apply,
            "editor.ask": self.ask,
        }

    async def buffer(self, path: str) -> dict[str, Any]:
        """The `text` and `version` of an open file, and whether the editor `applies` edits."""
        return {"text": None, "version": None, "encoding": self.encoding, "applies": False}

    async def unsaved(self) -> list[str]:
        """The paths of the open files that differ from the disk."""
        return []

    async def apply(self, path: str, version: int | None, create: bool, edits: list[Any]) -> bool:
        """False if the edit is left to the caller, to make on disk."""
        return False

    async def ask(self, request: str, params: dict[str, Any]) -> Any:
        """The editor's answer to one of the protocol's server requests."""
        raise FileProblem("No editor that can answer this is connected.")
