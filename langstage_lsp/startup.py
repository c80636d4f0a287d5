"""Keeps a process's start quick and its memory small."""

import contextlib
import gc
import sys
from collections.abc import Iterator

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
