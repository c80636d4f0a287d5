"""The digest by which the front and the worker agree on a file's contents."""

import hashlib


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
