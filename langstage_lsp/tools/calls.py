"""The calls that may need approval: their arguments, and the operation that those stand for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from langstage_lsp.tools import gate
from langstage_lsp.tools.buffers import workspace
from langstage_lsp.tools.commands import DEFAULT_SECONDS, MAX_SECONDS, Command
from langstage_lsp.tools.editing import Edit, Write
from langstage_lsp.tools.reading import Read
from langstage_lsp.worker.approvals import Preview
from langstage_lsp.workspace.files import FileProblem

Respell = Callable[[str], str]


class Call(BaseModel):
    def operation(self, respell: Respell) -> gate.Operation:
        raise NotImplementedError


class _FileCall(Call):
    file_path: str = Field(description="Relative to the workspace, or absolute inside it.")

    def place(self, respell: Respell) -> tuple[Path, str]:
        return workspace().locate(respell(self.file_path)), self.file_path


class ReadFile(_FileCall):
    offset: int = Field(0, description="How many lines to skip.")
    limit: int = Field(2000, description="The most lines to read.")

    def operation(self, respell: Respell) -> Read:
        return Read(*self.place(respell), self.offset, self.limit)


class WriteFile(_FileCall):
    content: str = Field(description="The file's whole text.")

    def operation(self, respell: Respell) -> Write:
        return Write(*self.place(respell), self.content)


class EditFile(_FileCall):
    old_string: str = Field(description="The exact text to replace. It must occur just once.")
    new_string: str = Field(description="What replaces it.")
    replace_all: bool = Field(False, description="Replace every occurrence.")

    def operation(self, respell: Respell) -> Edit:
        return Edit(*self.place(respell), self.old_string, self.new_string, self.replace_all)


class RunCommand(Call):
    command: str = Field(description="A shell command. Its standard input is empty.")
    cwd: str = Field(".", description="The folder to run it in, inside the workspace.")
    timeout: int | None = Field(
        None, description=f"In seconds: {DEFAULT_SECONDS} by default, {MAX_SECONDS} at most."
    )

    def operation(self, respell: Respell) -> Command:
        seconds = max(1, min(self.timeout or DEFAULT_SECONDS, MAX_SECONDS))
        return Command(self.command, workspace().locate(respell(self.cwd)), seconds)


CALLS: dict[str, type[Call]] = {
    "read_file": ReadFile,
    "write_file": WriteFile,
    "edit_file": EditFile,
    "run_command": RunCommand,
    "execute": RunCommand,  # as deepagents calls it
}


def perform(tool: str, args: dict[str, Any], respell: Respell = str) -> Any:
    """The user is shown the arguments without those that are at their default."""
    shown = _checked(tool, args).model_dump(exclude_defaults=True)
    return gate.perform(tool, shown, lambda given: _checked(tool, given).operation(respell))


def preview(tool: str, args: dict[str, Any], respell: Respell = str) -> Preview | None:
    return _checked(tool, args).operation(respell).preview() if tool in CALLS else None


def _checked(tool: str, args: dict[str, Any]) -> Call:
    try:
        return CALLS[tool].model_validate(args)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise FileProblem(f"The arguments do not fit {tool}. {'; '.join(problems)}.") from None
