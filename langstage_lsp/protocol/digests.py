"""The one digest that names stored things, and by which two processes compare a file."""

from hashlib import blake2b


def digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()
