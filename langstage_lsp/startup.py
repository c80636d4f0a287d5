"""Keeps a process's start quick and its memory small."""

import contextlib
import gc
import sys
from collections.abc import Iterator

_RARELY = (5000, 1000, 1000)
_AFTERWARDS = (20_000, 10, 10)  # Python's 700 rescans a long reply's chunks over and over


@contextlib.contextmanager
def importing(without: tuple[str, ...], collect: bool) -> Iterator[None]:
    """Collects little or no garbage while modules load, and never looks at what they made again.

    `without` names modules that libraries load only if they can, and that nothing here uses.
    """
    hidden = [name for name in without if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    gc.set_threshold(*_RARELY if collect else (0,))
    gc.enable()
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
        gc.set_threshold(*_AFTERWARDS)
        gc.freeze()
