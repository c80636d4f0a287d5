"""Imports the user's modules, and tells the front exactly which source it ran."""

import importlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Callable, Sequence
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from langstage_lsp.protocol.digests import digest
from langstage_lsp.protocol.pipe import Imported
from langstage_lsp.worker.failures import AgentError

_INSTALLED = ("site-packages", "dist-packages")
_NOT_THE_USERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]))


class OwnFiles:
    """The user's files are those that are neither installed nor part of Python."""

    def __init__(self, send: Callable[[Imported], None]) -> None:
        self.paths: set[str] = set()
        self._send = send
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            """Every import of a source file ends here, by name or by path."""
            if not _is_own(path := os.path.abspath(loader.path)):
                return usual(loader, name)
            # Cached bytecode would miss an edit of the same size within the same second.
            source = loader.get_data(path)
            self.paths.add(path)
            send(Imported(path, digest(source)))
            return loader.source_to_code(source, path)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    def add_import_paths(self, folders: Sequence[str]) -> None:
        """After the standard library, so that a stray `types.py` breaks nothing."""
        installed = (i for i, folder in enumerate(sys.path) if folder.endswith(_INSTALLED))
        place = next(installed, len(sys.path))
        sys.path[place:place] = [
            folder for folder in dict.fromkeys(folders) if folder not in sys.path
        ]

    def import_file(self, path: Path) -> ModuleType:
        """As a module of its package if it has one. Its siblings can be imported either way."""
        if not path.is_file():
            self._send(Imported(str(path), ""))
            raise AgentError(f"There is no file {path}.")
        root = path.parent
        while (root / "__init__.py").is_file() and root != root.parent:
            root = root.parent
        self.add_import_paths([str(root), str(path.parent)])
        parts = path.relative_to(root).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if _leads_to(name, path):
            return importlib.import_module(name)
        name = f"_agent_{path.stem.replace('.', '_')}"  # another module has the file's own name
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def _is_own(path: str) -> bool:
    return not path.startswith(_NOT_THE_USERS) and not any(part in path for part in _INSTALLED)


def _leads_to(name: str, path: Path) -> bool:
    if "." in path.stem:
        return False
    try:
        spec = importlib.util.find_spec(name)
    except ModuleNotFoundError as missing:
        if missing.name and name.startswith(missing.name):
            return False
        raise
    return bool(spec and spec.origin and Path(spec.origin).resolve() == path)
