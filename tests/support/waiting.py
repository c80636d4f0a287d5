import time

import psutil

from tests.support.hosts import TIMEOUT


def until(condition, seconds=TIMEOUT):
    """Waits for `condition()` to be truthy, and returns what it gave."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
