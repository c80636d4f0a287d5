"""Finds the line of the author's own code that a traceback blames."""

import os
import re
import sysconfig
from pathlib import Path

_FRAME = re.compile(r'^[ |]+File "(.+)", line (\d+)', re.MULTILINE)
_NOT_THE_AUTHORS = (sysconfig.get_path("stdlib") + os.sep, f"{Path(__file__).parents[1]}{os.sep}")


def failing_line(traceback: str) -> tuple[Path, int] | None:
    """The innermost one, counted from 0."""
    for file, line in reversed(_FRAME.findall(traceback)):
        installed = file.startswith(_NOT_THE_AUTHORS) or re.search("(site|dist)-packages", file)
        if not installed and os.path.isabs(file) and os.path.isfile(file):
            return Path(file), max(int(line) - 1, 0)
    return None
