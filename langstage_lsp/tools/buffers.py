"""Files as the editor has them, or as the disk does where there is no editor."""

import asyncio
import contextlib
from pathlib import Path
from typing import Any

from langstage_lsp.protocol.calls import CallFailed
from langstage_lsp.worker import front
from langstage_lsp.workspace import files
from langstage_lsp.workspace.files import FileProblem
from langstage_lsp.workspace.text import Text
from langstage_lsp.workspace.tree import Tree


def workspace() -> Tree:
    """Under another host, the workspace is the current directory."""
    if front.load is None:
        return Tree(Path.cwd().resolve())
    env_file = front.load.env_file
    return Tree(Path(front.load.workspace), Path(env_file) if env_file else None)


def call_editor(method: str, **params: Any) -> Any:
    """One of the methods of `conversations.editor.Editor`. None under another host."""
    with contextlib.suppress(RuntimeError):
        if asyncio.get_running_loop() and front.load:  # the answer would need this very thread
            raise FileProblem("In async code, call the editor tools with `ainvoke`.")
    try:
        answer = front.call(f"editor.{method}", **params)
        return answer and answer.result()
    except CallFailed as error:
        raise FileProblem(str(error)) from None


def unsaved(tree: Tree) -> list[Path]:
    paths = map(Path, call_editor("unsaved") or [])
    return [path for path in paths if path.is_relative_to(tree.root)]


def text_of(path: Path) -> Text:
    buffer = call_editor("buffer", path=str(path)) or {"text": None, "encoding": "utf-16"}
    text = files.read_text(path) if buffer["text"] is None else buffer["text"]
    if text is None:
        raise FileProblem(f"There is no file {workspace().name(path)}.")
    return Text(text, buffer["encoding"])
