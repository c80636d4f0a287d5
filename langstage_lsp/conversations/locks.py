"""One operating-system lock for each conversation, which a crash releases."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.database import StorageError
from langstage_lsp.storage.folders import file_name, make_private


def lock(folder: Path | None, conversation: str) -> Callable[[], None]:
    """Takes the lock, and returns the function that releases it."""
    if folder is None:
        return lambda: None
    path = folder / "locks" / file_name(conversation)
    try:
        make_private(path.parent)
        held = FileLock(path, blocking=False, mode=0o600, thread_local=False)
        held.acquire()
    except Timeout:
        message = "Another window or terminal is running this conversation."
        raise Refusal("busy", message) from None
    except OSError as error:
        raise StorageError(path, error.strerror) from None
    return held.release
