"""Changes a file: through the editor, so that undo works, or else on disk."""

import codecs
import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from attrs import frozen

from langstage_lsp.protocol.codec import unstructure
from langstage_lsp.protocol.digests import digest
from langstage_lsp.protocol.places import Range
from langstage_lsp.tools.buffers import call_editor
from langstage_lsp.workspace import diffs, files
from langstage_lsp.workspace.files import FileProblem
from langstage_lsp.workspace.text import Text

_MAX_EDITS = 500
_ECHO_SECONDS = 2


def digest_of(text: str | None) -> str:
    """An editor that opens a file may even out its line endings, which is no change."""
    return "none" if text is None else digest(files.with_lf(text).encode(errors="surrogatepass"))


@frozen
class Target:
    """What an edit would change. `text` is None for a new file. `encoding` is None on disk."""

    path: Path
    text: str | None
    version: int | None = None
    encoding: str | None = None

    @classmethod
    def at(cls, path: Path) -> "Target":
        buffer = call_editor("buffer", path=str(path))
        if not (buffer and buffer["applies"]):
            return cls(path, files.read_text(path))
        text = files.read_text(path) if buffer["text"] is None else buffer["text"]
        return cls(path, text, buffer["version"], buffer["encoding"])

    def change_to(self, after: str) -> None:
        if self.encoding is None or not self._apply(after, self.encoding):
            self._write(after)

    def _apply(self, after: str, encoding: str) -> bool:
        edits = _edits(Text(self.text or "", encoding), Text(after))
        params = {"path": str(self.path), "version": self.version, "create": self.text is None}
        if not call_editor("apply", edits=edits, **params):
            return False
        # The editor reports the change a little later, and the next tool must see it.
        deadline = time.monotonic() + _ECHO_SECONDS
        while (self.text or after) and time.monotonic() < deadline:
            if (Target.at(self.path).text or "") != (self.text or ""):
                break
            time.sleep(0.01)
        return True

    def _write(self, text: str) -> None:
        data = text.encode()
        try:
            if self.text is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                with self.path.open("xb") as file:
                    file.write(data)
                return
            with self.path.open("r+b") as file:  # which a read-only file refuses
                marked = file.read(3) == codecs.BOM_UTF8
            _replace(self.path, codecs.BOM_UTF8 * marked + data)
        except OSError as error:
            raise FileProblem(f"Cannot write {self.path.name}: {error.strerror}.") from None


def _replace(path: Path, data: bytes) -> None:
    """A full disk or a crash leaves the old file whole."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".langstage-") as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(data)
        shutil.copymode(path, draft)
        os.replace(draft, path)


def _edits(before: Text, after: Text) -> list[Any]:
    """Only the lines that differ, so that the cursor and marks elsewhere stay where they are."""
    old, new = before.lines, after.lines
    changes = diffs.changes(old, new)
    if len(changes) > _MAX_EDITS:
        changes = [diffs.trimmed(old, new, diffs.Change(0, len(old), 0, len(new)))]
    end = before.position_in(len(old) - 1, len(old[-1]))
    edits = []
    for change in changes:
        span = (before.position_in(at, 0) if at < len(old) else end for at in change[:2])
        text = "".join(new[change.new_start : change.new_end])
        edits.append({"range": unstructure(Range(*span)), "newText": text})
    return edits
