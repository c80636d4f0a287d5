"""Builds each of lsprotocol's classes when it is first used.

An editor uses few of its 550 classes, and building them all doubles the time to `initialize`.
"""

import importlib
from typing import Any

import attrs

_define = attrs.define
_FIRST_USES = ("__init__", "__attrs_attrs__")  # making an instance, or asking for the fields


class _Unbuilt:
    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, kind: type) -> Any:
        for name in _FIRST_USES:
            delattr(kind, name)
        attrs.resolve_types(_define(kind, slots=False))  # with slots it would be another class
        return getattr(kind if instance is None else instance, self._name)


def _define_later(kind: type | None = None, **options: Any) -> Any:
    if kind is None or options:
        return _define(kind, **options)
    for name in _FIRST_USES:
        setattr(kind, name, _Unbuilt(name))
    return kind


def import_lsprotocol() -> None:
    """Must come before anything else imports it."""
    attrs.define = _define_later  # type: ignore[assignment]
    try:
        importlib.import_module("lsprotocol.types")
    finally:
        attrs.define = _define
    hooks: Any = importlib.import_module("lsprotocol._hooks")
    hooks._resolved_forward_references = True  # resolving them all would build every class
