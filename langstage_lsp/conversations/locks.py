"""One operating-system lock for each conversation, which a crash releases.

Each is on one byte of a shared, empty file. A file for each costs a tenth of a short turn, and
cannot be removed safely.
"""

import os
import sys
from pathlib import Path

from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.storage.database import StorageError
from langstage_lsp.storage.folders import file_name, make_private

if sys.platform == "win32":
    import msvcrt

    def _set(file: int, offset: int, locked: bool) -> None:
        os.lseek(file, offset, os.SEEK_SET)
        msvcrt.locking(file, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set(file: int, offset: int, locked: bool) -> None:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN, 1, offset)


class Locks:
    """They keep out other processes only. With no `folder` there are none."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / "lock"
        self._file: int | None = None

    def take(self, conversation: str) -> None:
        if self._path is None:
            return
        if self._file is None:
            self._file = _open(self._path)
        try:
            _set(self._file, _offset(conversation), locked=True)
        except (BlockingIOError, PermissionError):
            message = "Another window or terminal is running this conversation."
            raise Refusal("busy", message) from None
        except OSError as error:
            raise StorageError(self._path, error.strerror) from None

    def release(self, conversation: str) -> None:
        if self._file is not None:
            _set(self._file, _offset(conversation), locked=False)

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file = None


def _open(path: Path) -> int:
    try:
        make_private(path.parent)
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise StorageError(path, error.strerror) from None


def _offset(conversation: str) -> int:
    return int(file_name(conversation)[:15], 16)
