"""The exit codes, which scripts rely on."""

OK = 0
FAILED = 1
PAUSED = 2
USAGE = 64
STOPPED = 130

BY_OUTCOME = {"complete": OK, "error": FAILED, "interrupted": PAUSED, "cancelled": STOPPED}


class Problem(Exception):
    """What was asked for cannot be done. The message is a sentence for the user."""
