"""Keeps a process's start quick and its memory small."""

import contextlib
import gc
import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec, module_from_spec, spec_from_file_location

_THRESHOLDS = (20_000, 10, 10)  # Python's 700 rescans a long reply's chunks over and over


@contextlib.contextmanager
def importing(without: tuple[str, ...]) -> Iterator[None]:
    """Collects no garbage while modules load, and never looks at what they made again.

    `without` names modules that libraries load only if they can, and that nothing here uses.
    """
    hidden = [name for name in without if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.disable()
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
        gc.set_threshold(*_THRESHOLDS)
        gc.freeze()
        gc.enable()


@contextlib.contextmanager
def without_its_package(name: str) -> Iterator[None]:
    """Lends a copy of one module to imports in the block. Later imports get the real one."""
    top, *inside = name.split(".")
    package = find_spec(top)
    folders = (package and package.submodule_search_locations) or []
    paths = filter(os.path.isfile, (f"{os.path.join(folder, *inside)}.py" for folder in folders))
    spec = next((spec_from_file_location(name, path) for path in paths), None)
    if not (spec and spec.loader):  # this version of the package has no such module
        yield
        return
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    yield
    if parent := sys.modules.get(name.rpartition(".")[0]):  # something needed it after all
        setattr(parent, inside[-1], module)
    else:
        del sys.modules[name]
