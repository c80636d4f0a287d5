"""Imports the user's modules, and tells the front exactly which source it ran."""

import importlib
import importlib.util
import sys
import sysconfig
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from langstage_lsp.protocol.digests import digest
from langstage_lsp.protocol.pipe import Imported
from langstage_lsp.worker.failures import AgentError

_INSTALLED = ("site-packages", "dist-packages")
_NOT_THE_USERS = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]))


class OwnFiles(MetaPathFinder):
    """The user's files are those that are neither installed nor part of Python."""

    def __init__(self, send: Callable[[Imported], None]) -> None:
        self.paths: set[str] = set()
        self._send = send

    def add_import_paths(self, folders: Sequence[str]) -> None:
        """After the standard library, so that a stray `types.py` breaks nothing."""
        installed = (i for i, folder in enumerate(sys.path) if folder.endswith(_INSTALLED))
        place = next(installed, len(sys.path))
        sys.path[place:place] = [
            folder for folder in dict.fromkeys(folders) if folder not in sys.path
        ]
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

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
        spec = importlib.util.spec_from_file_location(
            name, path, loader=_Loader(name, str(path), self)
        )
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def note(self, path: str, source: bytes) -> None:
        self.paths.add(path)
        self._send(Imported(path, digest(source)))

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        others = (finder for finder in sys.meta_path if finder is not self)
        finds = (finder.find_spec for finder in others if hasattr(finder, "find_spec"))
        spec = next(filter(None, (find(fullname, path, target) for find in finds)), None)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader and _is_own(spec.origin):
            spec.loader = _Loader(fullname, spec.origin, self)
        return spec


class _Loader(SourceFileLoader):
    """Uses no cached bytecode, which misses an edit of the same size within the same second."""

    def __init__(self, name: str, path: str, own_files: OwnFiles) -> None:
        super().__init__(name, path)
        self._own_files = own_files

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        self._own_files.note(self.path, source)
        return self.source_to_code(source, self.path)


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
