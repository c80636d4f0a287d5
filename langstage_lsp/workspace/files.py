"""Reads a text file, and knows its line endings."""

import os
import stat
from pathlib import Path

MAX_FILE_BYTES = 64 * 2**20
SNIFF_BYTES = 8192


class FileProblem(Exception):
    """The message is a sentence for the user, or for the model."""


class TooLarge(FileProblem):
    pass


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes | None:
    """None if there is no such file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
            raise FileProblem(f"{path.name} is {kind}.")
        if status.st_size > limit:
            raise TooLarge(f"{path.name} is too large: the limit is {limit // 2**20} MB.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise FileProblem(f"Cannot read {path.name}: {error.strerror}.") from None


def read_text(path: Path) -> str | None:
    """As an editor has it: with its own line endings, and with no byte order mark."""
    data = read_bytes(path)
    if data is None:
        return None
    if b"\0" in data[:SNIFF_BYTES]:
        raise FileProblem(f"{path.name} is a binary file, not UTF-8 text.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise FileProblem(f"{path.name} is binary, or text that is not UTF-8.") from None


def path_of(uri: str) -> Path | None:
    """With its symlinks resolved. None unless the URI names a file."""
    from urllib.parse import unquote, urlsplit

    try:
        parts = urlsplit(uri)
        if parts.scheme != "file":
            return None
        path = unquote(parts.path, errors="surrogateescape")
        if parts.netloc not in ("", "localhost"):
            path = f"//{parts.netloc}{path}"
        elif os.name == "nt":
            path = path.removeprefix("/")
        return Path(os.path.realpath(path))
    except ValueError:
        return None


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def with_endings_of(model: str, text: str) -> str:
    """`text`, with the line ending that most of `model`'s lines have."""
    if "\n" not in model:
        return text
    mostly_crlf = model.count("\r\n") * 2 > model.count("\n")
    return with_lf(text).replace("\n", "\r\n") if mostly_crlf else with_lf(text)
