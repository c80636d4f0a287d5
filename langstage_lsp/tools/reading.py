"""Reads some lines of a file."""

from pathlib import Path
from typing import ClassVar

from attrs import field, frozen

from langstage_lsp.protocol.effects import Effect, Verdict
from langstage_lsp.tools.buffers import text_of, workspace
from langstage_lsp.tools.gate import Operation
from langstage_lsp.tools.limits import MAX_OUTPUT_CHARACTERS, shortened
from langstage_lsp.worker.approvals import Preview
from langstage_lsp.workspace.files import FileProblem

_NUMBER_WIDTH = 10


@frozen
class Window:
    """`offset` lines come before `lines`, which have no endings."""

    lines: list[str]
    offset: int
    total: int

    @property
    def end(self) -> int:
        return self.offset + len(self.lines)


@frozen
class Read(Operation):
    capability = "read"
    verbs: ClassVar[list[str]] = ["approve", "reject"]

    path: Path
    given: str = field(eq=False)
    offset: int
    limit: int = field(eq=False)  # its default differs from one tool to another

    def question(self) -> str | None:
        if not workspace().is_private(self.path, self.given):
            return None
        return f"Read {workspace().name(self.path)}? It is an env file or is ignored by git."

    def preview(self) -> Preview:
        name, private = workspace().name(self.path), self.question() is not None
        return Preview(Effect("read", name, str(self.path), private, ours=True))

    def run(self, verdict: Verdict | None) -> Window:
        lines = text_of(self.path).lines
        total, offset = len(lines) - (not lines[-1]), max(self.offset, 0)
        if offset and offset >= total:
            raise FileProblem(f"The offset {offset} is past the end: the file has {total} lines.")
        shown, room = list[str](), MAX_OUTPUT_CHARACTERS
        for number in range(offset, min(offset + self.limit, total)):
            line = shortened(lines[number])
            if (room := room - len(line) - _NUMBER_WIDTH) < 0:
                break
            shown.append(line)
        return Window(shown, offset, total)
