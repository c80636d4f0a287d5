"""The editor tools, as a model sees them. Each docstring is a tool's description."""

import functools
from typing import Annotated, Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from langstage_lsp.tools import calls, editor_queries, searching
from langstage_lsp.tools.buffers import workspace
from langstage_lsp.tools.commands import Ran
from langstage_lsp.tools.editing import Changed
from langstage_lsp.tools.gate import require
from langstage_lsp.tools.limits import MAX_RESULTS, listed
from langstage_lsp.tools.reading import Window
from langstage_lsp.worker.approvals import Preview
from langstage_lsp.workspace.files import FileProblem

Folder = Annotated[str, "Where to look: relative to the workspace, or absolute inside it."]
Glob = Annotated[str | None, "Only files that match, such as `*.py` or `src/**/*.{ts,tsx}`."]
Line = Annotated[int, "The number of a line that has the symbol, from 1."]


def read_file(**args: Any) -> str:
    """Read a text file as the editor has it, unsaved changes included. Each line comes after its
    number and a tab. Reading an env file, or one that git ignores, asks the user first."""
    window: Window = calls.perform("read_file", args)
    lines = [f"{number}\t{line}" for number, line in enumerate(window.lines, window.offset + 1)]
    if window.end < window.total:
        lines.append(
            f"[Output truncated: lines {window.offset + 1}-{window.end} of {window.total}. "
            f"Use offset={window.end} for more.]"
        )
    return "\n".join(lines) or "The file is empty."


def write_file(**args: Any) -> str:
    """Create a file, or replace its whole text. The user reviews the change as a diff."""
    changed: Changed = calls.perform("write_file", args)
    return f"Wrote {changed.name}.{changed.note}"


def edit_file(**args: Any) -> str:
    """Replace exact text in a file. Read the file first, and leave out the line numbers. The user
    reviews the change as a diff."""
    changed: Changed = calls.perform("edit_file", args)
    return f"Made {changed.replacements} replacement(s) in {changed.name}.{changed.note}"


def run_command(**args: Any) -> str:
    """Run a shell command, once the user approves, and return its output and exit code. Whatever
    it leaves running in the background is stopped."""
    ran: Ran = calls.perform("run_command", args)
    if ran.code is None:
        raise FileProblem(ran.output)
    return f"{ran.output}\n[Exit code {ran.code}]".lstrip("\n")


def list_files(path: Folder = ".", glob: Glob = None) -> str:
    """List a folder. With a glob, list the files that match it at any depth. Env files and what
    git ignores are left out."""
    tree = workspace()
    if glob:
        names = searching.files_under(tree, tree.locate(path), glob, MAX_RESULTS + 1)
    else:
        names = searching.children(tree, tree.locate(path))
    return listed(names, "No files were found.")


def search_files(
    pattern: Annotated[str, "The text to find within a line."],
    path: Folder = ".",
    glob: Glob = None,
    regex: Annotated[bool, "Whether the pattern is a regular expression."] = False,
    ignore_case: bool = False,
) -> str:
    """Find the lines that hold a text, unsaved changes included. Env files and what git ignores
    are skipped."""
    tree, query = workspace(), searching.Query(pattern, regex, ignore_case)
    found = searching.search(tree, tree.locate(path), glob, query, MAX_RESULTS + 1)
    return listed([f"{name}:{line}: {text}" for name, line, text in found], "No matches.")


def get_editor_state() -> str:
    """The files that the user has open, the active one, and the selected text."""
    return editor_queries.editor_state()


def get_diagnostics(file_path: Annotated[str | None, "Leave out for every file."] = None) -> str:
    """The errors and warnings that the editor's language servers and linters report."""
    return editor_queries.diagnostics(file_path)


def find_definition(file_path: str, line: Line, symbol: str) -> str:
    """Where a symbol is defined, according to the editor's language servers."""
    return editor_queries.locations("definition", file_path, line, symbol)


def find_references(file_path: str, line: Line, symbol: str) -> str:
    """Where a symbol is used, according to the editor's language servers."""
    return editor_queries.locations("references", file_path, line, symbol)


class EditorTool(StructuredTool):
    def preview_call(self, tool: str, args: dict[str, Any]) -> Preview | None:
        return calls.preview(tool, args)


def editor_tools() -> list[BaseTool]:
    """LangChain tools for the workspace and the editor. Edits and commands ask the user first."""
    looking = [list_files, search_files, get_editor_state, get_diagnostics]
    everything = [read_file, *looking, find_definition, find_references]
    return list(map(_tool, [*everything, write_file, edit_file, run_command]))


def _tool(function: Any) -> BaseTool:
    schema = calls.CALLS.get(function.__name__)

    @functools.wraps(function)
    def checked(**args: Any) -> Any:
        try:
            if schema is None:
                require("read")
            return function(**args)
        except FileProblem as problem:
            raise ToolException(f"Error: {problem}") from None

    description = " ".join(function.__doc__.split())
    return EditorTool.from_function(
        checked, description=description, args_schema=schema, handle_tool_error=True
    )
