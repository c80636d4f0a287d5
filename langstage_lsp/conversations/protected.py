"""The files that no rule covers. With hot reload, a change to one of them can run code."""

import contextlib
import importlib.util
import os
import re
import sys
from pathlib import Path

from langstage_lsp.conversations.supervisor import Supervisor
from langstage_lsp.workspace.files import FileProblem, read_text
from langstage_lsp.workspace.tree import is_secret

# These choose the agent, instruct it, or say what is private.
_CONFIGURATION = {
    *("langstage.toml", "langgraph.json", "agents.md", ".gitignore"),
    *(".vscode", ".nvim.lua", ".nvimrc", ".exrc", ".helix", ".dir-locals.el"),
}
_CODE = (".py", ".pyc", ".pyw", ".pth", ".so", ".pyd")
_IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+\S+[ \t]+)?import[ \t]+(?:\([^)]*|.*)", re.MULTILINE)


class Protected:
    """Paths are compared without regard to case, as some file systems do."""

    def __init__(self, agent: Supervisor) -> None:
        self._tree = agent.tree
        self._sources = [Path(os.path.realpath(path)) for path in agent.source_files]
        extra = agent.settings.project.import_paths if agent.settings else []
        folders = [source.parent for source in self._sources if source.suffix == ".py"]
        self._import_paths = {agent.home, agent.workspace, *extra, *folders}

    def names(self, given: str) -> bool:
        """Whether the path is one of the agent's own files, its configuration or an env file."""
        written = Path(os.path.normpath(self._tree.root / given))
        if any(map(_is_reserved, Path(self._tree.name(written)).parts)):
            return True
        try:
            path = self._tree.locate(given)
        except FileProblem:
            return False
        reserved = any(map(_is_reserved, path.relative_to(self._tree.root).parts))
        return reserved or _folded(path) in map(_folded, self._sources)

    def covers(self, given: str) -> bool:
        """Those, the folders that hold them, and whatever is private or outside the workspace."""
        try:
            path = self._tree.locate(given)
        except FileProblem:
            return True
        return (
            self.names(given)
            or any(_folded(source).is_relative_to(_folded(path)) for source in self._sources)
            or self._tree.is_private(path, given)
            or self._could_be_imported(path)
        )

    def _could_be_imported(self, path: Path) -> bool:
        """A module that the agent has not loaded yet, or that would stand in for a library."""
        if path.suffix.lower() not in _CODE:
            return False
        prefix = Path(sys.prefix).resolve()
        if prefix.is_relative_to(self._tree.root) and path.is_relative_to(prefix):
            return True
        packages = {s.parent for s in self._sources if s.name == "__init__.py"}
        if any(map(path.is_relative_to, packages)):
            return True
        module = path.parent if path.name.lower().startswith("__init__.") else path
        if module.parent in self._import_paths and not os.path.exists(path):
            return True  # libraries try to import their optional packages, under any name
        roots = filter(path.is_relative_to, self._import_paths)
        names = {path.relative_to(root).parts[0].partition(".")[0] for root in roots}
        return bool(names & self._imported_names()) or any(map(_is_installed, names))

    def _imported_names(self) -> set[str]:
        names: set[str] = set()
        for source in self._sources:
            with contextlib.suppress(FileProblem):
                text = read_text(source) if source.suffix == ".py" else None
                names.update(re.findall(r"\w+", " ".join(_IMPORT.findall(text or ""))))
        return names


def _is_reserved(name: str) -> bool:
    return is_secret(name) or name.lower() in _CONFIGURATION


def _is_installed(name: str) -> bool:
    try:
        spec = importlib.util.find_spec(name)  # which runs nothing, for a name with no dot
    except (ImportError, ValueError):
        return False
    places = [spec.origin or "", *(spec.submodule_search_locations or [])] if spec else []
    return any("site-packages" in place or "dist-packages" in place for place in places)


def _folded(path: Path) -> Path:
    return Path(str(path).lower())
