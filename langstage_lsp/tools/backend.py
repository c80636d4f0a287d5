"""The editor tools as a deepagents backend."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from deepagents.backends import CompositeBackend, StateBackend
from deepagents.backends import protocol as deep

from langstage_lsp.tools import calls, searching
from langstage_lsp.tools.buffers import text_of, workspace
from langstage_lsp.tools.commands import Ran
from langstage_lsp.tools.editing import Changed
from langstage_lsp.tools.gate import require
from langstage_lsp.tools.limits import MAX_RESULTS
from langstage_lsp.tools.reading import Window
from langstage_lsp.worker.approvals import Preview
from langstage_lsp.workspace.files import FileProblem

T = TypeVar("T")

_SCRATCH = "/.deepagents"
_TIMED_OUT = 124  # the exit code of timeout(1)


class WithScratchSpace(CompositeBackend):
    """deepagents files away long results and old messages. Those stay in the agent's state."""

    def __init__(self) -> None:
        super().__init__(EditorBackend(), {f"{_SCRATCH}/": StateBackend()}, artifacts_root=_SCRATCH)

    def preview_call(self, tool: str, args: dict[str, Any]) -> Preview | None:
        scratch = _is_scratch(args.get("file_path", ""))
        return None if scratch else calls.preview(tool, args, _respell)

    # CompositeBackend's own would replace the path that tells the model of an amendment.

    def edit(self, file_path: str, *args: Any, **more: Any) -> deep.EditResult:
        edit = super().edit if _is_scratch(file_path) else self.default.edit
        return edit(file_path, *args, **more)

    async def aedit(self, file_path: str, *args: Any, **more: Any) -> deep.EditResult:
        return await asyncio.to_thread(self.edit, file_path, *args, **more)


class EditorBackend(deep.SandboxBackendProtocol):
    """deepagents begins every path with a slash, so `/` stands for the workspace."""

    @property
    def id(self) -> str:
        return "langstage-editor"

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> deep.ReadResult:
        def read() -> deep.ReadResult:
            window: Window = _perform("read_file", file_path=file_path, offset=offset, limit=limit)
            text = "".join(f"{line}\n" for line in window.lines)
            data = deep.FileData(content=text, encoding="utf-8")
            if not window.lines:
                return deep.ReadResult(file_data=data, no_lines_requested=window.total > 0)
            return deep.ReadResult(
                file_data=data,
                total_lines=window.total,
                start_line=window.offset + 1,
                end_line=window.end,
                next_offset=window.end if window.end < window.total else None,
            )

        return _or_error(deep.ReadResult, read)

    def write(self, file_path: str, content: str) -> deep.WriteResult:
        def write() -> deep.WriteResult:
            changed: Changed = _perform("write_file", file_path=file_path, content=content)
            return deep.WriteResult(path=_reported(changed))

        return _or_error(deep.WriteResult, write)

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> deep.EditResult:
        def edit() -> deep.EditResult:
            how = {"old_string": old_string, "new_string": new_string, "replace_all": replace_all}
            changed: Changed = _perform("edit_file", file_path=file_path, **how)
            return deep.EditResult(path=_reported(changed), occurrences=changed.replacements)

        return _or_error(deep.EditResult, edit)

    def execute(self, command: str, *, timeout: int | None = None) -> deep.ExecuteResponse:
        try:
            ran: Ran = _perform("execute", command=command, timeout=timeout)
        except FileProblem as problem:  # of all exceptions, deepagents makes this one a failed call
            raise NotImplementedError(str(problem)) from None
        code = _TIMED_OUT if ran.code is None else ran.code
        return deep.ExecuteResponse(ran.output, code, ran.truncated)

    def ls(self, path: str) -> deep.LsResult:
        def ls() -> deep.LsResult:
            return deep.LsResult(entries=_infos(searching.children(workspace(), _to_read(path))))

        return _or_error(deep.LsResult, ls)

    def glob(self, pattern: str, path: str | None = None) -> deep.GlobResult:
        def glob() -> deep.GlobResult:
            names = searching.files_under(workspace(), _to_read(path), pattern, MAX_RESULTS + 1)
            more = len(names) > MAX_RESULTS
            return deep.GlobResult(matches=_infos(names[:MAX_RESULTS]), truncated=more)

        return _or_error(deep.GlobResult, glob)

    def grep(
        self,
        pattern: str,
        path: str | None = None,
        glob: str | None = None,
        *,
        max_count: int | None = None,
    ) -> deep.GrepResult:
        def grep() -> deep.GrepResult:
            limit, query = MAX_RESULTS if max_count is None else max_count, searching.Query(pattern)
            found = searching.search(workspace(), _to_read(path), glob, query, limit + 1)
            matches = [deep.GrepMatch(path=f"/{m.name}", line=m.line, text=m.text) for m in found]
            return deep.GrepResult(matches=matches[:limit], truncated=len(matches) > limit)

        return _or_error(deep.GrepResult, grep)

    def download_files(self, paths: list[str]) -> list[deep.FileDownloadResponse]:
        """deepagents loads memory and skills this way, where nothing can ask the user."""
        return list(map(_download, paths))

    def upload_files(self, files: list[tuple[str, bytes]]) -> list[deep.FileUploadResponse]:
        return [deep.FileUploadResponse(path, "permission_denied") for path, _ in files]


def _is_scratch(path: str) -> bool:
    return f"{path}/".startswith(f"{_SCRATCH}/")


def _download(given: str) -> deep.FileDownloadResponse:
    try:
        path = _to_read(given)
        if not os.path.exists(path):
            return deep.FileDownloadResponse(given, error="file_not_found")
        if workspace().is_private(path, given):
            return deep.FileDownloadResponse(given, error="permission_denied")
        return deep.FileDownloadResponse(given, text_of(path).text.encode(errors="replace"))
    except FileProblem as problem:
        return deep.FileDownloadResponse(given, error=str(problem))


def _respell(path: str) -> str:
    """A real path beside the workspace is refused, and not taken for a new folder inside it."""
    tree, parts = workspace(), Path(path).parts
    with contextlib.suppress(FileProblem):
        tree.locate(path)
        return path
    is_real = len(parts) > 2 and os.path.exists(Path(*parts[:3]))
    return path if is_real and not os.path.exists(tree.root / parts[1]) else path.lstrip("/")


def _perform(tool: str, **args: Any) -> Any:
    return calls.perform(tool, args, _respell)


def _to_read(path: str | None) -> Path:
    require("read")
    return workspace().locate(_respell(path or "."))


def _reported(changed: Changed) -> str:
    """deepagents words the result itself, and the path is all that it takes from us."""
    return f"/{changed.name}{changed.note}"


def _infos(names: list[str]) -> list[deep.FileInfo]:
    return [deep.FileInfo(path=f"/{name}", is_dir=name.endswith("/")) for name in names]


def _or_error(result: Callable[..., T], work: Callable[[], T]) -> T:
    try:
        return work()
    except FileProblem as problem:
        return result(error=str(problem))
