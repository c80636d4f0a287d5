"""Turns the protocol's attrs classes into JSON and back, strictly."""

import json
import math
from collections.abc import Callable, Iterator
from itertools import islice
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import list_structure_factory
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]

_JSON_NAMES = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "a boolean",
    list: "an array",
    dict: "an object",
    NoneType: "null",
}


class CamelCase:
    """Marks a class whose fields are camelCase on the wire, as everywhere in LSP."""

    __slots__ = ()


class ShapeError(ValueError):
    """A value does not fit its type. The message names each wrong field."""


def structure(value: Any, kind: type[T] | UnionType) -> T:
    try:
        return _converter.structure(value, cast(type[T], kind))
    except Exception as error:
        raise ShapeError("; ".join(islice(_problems(error, ""), 5))) from None


def unstructure(value: Any) -> Any:
    return _converter.unstructure(value)


def dumps(value: Any) -> str:
    """One line of ASCII JSON, so that no locale or lone surrogate can damage it."""
    return _encoder.encode(value)


def loads(text: str | bytes) -> Any:
    """Raises ValueError for all that is not JSON, such as NaN, and for endless nesting."""
    try:
        return json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise ValueError("values are nested too deeply") from None


def wire_name(kind: type, field: str) -> str:
    if not issubclass(kind, CamelCase):
        return field
    first, *rest = field.split("_")
    return first + "".join(word.title() for word in rest)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _problems(error: BaseException, path: str) -> Iterator[str]:
    if not isinstance(error, cattrs.BaseValidationError):
        what = "is required" if isinstance(error, KeyError) else str(error)
        yield f"{path.lstrip('.')}: {what}" if path else what
        return
    for inner in error.exceptions:
        note = getattr(inner, "__notes__", [None])[-1]
        if isinstance(note, cattrs.AttributeValidationNote):
            yield from _problems(inner, f"{path}.{wire_name(error.cl, note.name)}")
        elif isinstance(note, cattrs.IterableValidationNote):
            yield from _problems(inner, f"{path}[{note.index}]")
        else:
            yield from _problems(inner, path)


def _require(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        expected = " or ".join(_JSON_NAMES[kind] for kind in kinds)
        found = _JSON_NAMES.get(type(value), type(value).__name__)
        raise TypeError(f"must be {expected}, not {found}")
    return value


def _checked(kind: type, hook: Hook) -> Hook:
    return lambda value, target: hook(_require(value, kind), target)


def _overrides(kind: type) -> dict[str, Any]:
    return {
        field.name: override(
            rename=wire_name(kind, field.name), omit_if_default=field.default is None
        )
        for field in attrs.fields(kind)
    }


def _class_hook(kind: type) -> Hook:
    hook: Hook = make_dict_structure_fn(kind, _converter, **_overrides(kind))

    def without_nulls(value: Any, target: Any) -> Any:  # absent and null mean the same
        return hook({k: v for k, v in _require(value, dict).items() if v is not None}, target)

    return without_nulls


def _union_hook(union: Any) -> Hook:
    members = [member for member in get_args(union) if member is not NoneType]
    if len(members) == 1:
        return _converter.get_structure_hook(members[0]) if members[0] is not Any else _unchanged
    if not all(map(attrs.has, members)):
        return lambda value, _: _require(value, *members)
    by_tag = {attrs.fields(member).type.default: member for member in members}

    def tagged(value: Any, _: Any) -> Any:
        return _converter.structure(value, by_tag[value["type"]])

    return tagged


def _optional_hook(union: Any) -> Hook:
    hook, member = _union_hook(union), get_args(union)[0]
    return lambda value, _: None if value is None else hook(value, member)


def _literal(value: Any, kind: Any) -> Any:
    if value not in get_args(kind):
        raise ValueError(f"must be one of {', '.join(map(str, get_args(kind)))}")
    return value


def _unchanged(value: Any, _: Any) -> Any:
    return value


def _is(*origins: object) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) in origins


def _build_converter() -> cattrs.Converter:
    # cattrs coerces by default: "false" would become True, and null would become "None".
    converter = cattrs.Converter()
    for scalar in (str, int, bool):
        converter.register_structure_hook(scalar, _require)
    converter.register_structure_hook(float, lambda value, _: _require(value, float, int))
    converter.register_structure_hook_func(_is(Literal), _literal)
    converter.register_structure_hook_factory(
        _is(list),
        lambda kind: _checked(list, list_structure_factory(kind, converter)),
    )
    converter.register_structure_hook_factory(
        _is(dict),
        lambda kind: _checked(dict, converter.gen_structure_mapping(kind)),
    )
    converter.register_structure_hook_factory(
        _is(Union, UnionType),
        lambda kind: (_optional_hook if NoneType in get_args(kind) else _union_hook)(kind),
    )
    converter.register_structure_hook_factory(attrs.has, _class_hook)
    converter.register_unstructure_hook_factory(
        attrs.has, lambda kind: make_dict_unstructure_fn(kind, converter, **_overrides(kind))
    )
    return converter


_converter = _build_converter()
_encoder = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=unstructure)
