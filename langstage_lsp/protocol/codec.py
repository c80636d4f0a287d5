"""Turns the protocol's attrs classes into JSON and back, strictly."""

import json
import math
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]

MAX_DEPTH = 100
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


def structure(value: Any, kind: type[T]) -> T:
    try:
        return _converter.structure(value, kind)
    except Exception as error:
        problems = cattrs.transform_error(error, "", _describe)
        located = (problem.rpartition(" @ ") for problem in problems)
        named = (f"{path.lstrip('.')}: {what}" if path else what for what, _, path in located)
        raise ShapeError("; ".join(named)) from None


def unstructure(value: Any) -> Any:
    return _converter.unstructure(value)


def dumps(value: Any) -> str:
    """One line of ASCII JSON, so that no locale or lone surrogate can damage it."""
    return _encoder.encode(value)


def wire_name(kind: type, field: str) -> str:
    if not issubclass(kind, CamelCase):
        return field
    first, *rest = field.split("_")
    return first + "".join(word.title() for word in rest)


def jsonable(value: Any, depth: int = 0) -> Any:
    """Copies any Python value, with readable text in place of what JSON cannot hold."""
    if isinstance(value, str):
        return readable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if depth == MAX_DEPTH:
        return "(nested too deeply)"
    return _jsonable_object(value, depth, set())


def readable(text: str) -> str:
    """Spells out lone surrogates, which strict JSON readers refuse."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def _jsonable_object(value: Any, depth: int, enclosing: set[int]) -> Any:
    if value is None or isinstance(value, str | int | float) or depth == MAX_DEPTH:
        return jsonable(value, depth)
    if id(value) in enclosing:
        return "(circular reference)"
    inner = depth + 1, enclosing | {id(value)}
    try:
        if isinstance(value, Mapping):
            return {readable(str(k)): _jsonable_object(v, *inner) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [_jsonable_object(item, *inner) for item in value]
        if hasattr(type(value), "model_fields"):
            return _jsonable_object(dict(value), *inner)
        if hasattr(type(value), "__dataclass_fields__"):
            fields = {name: getattr(value, name) for name in value.__dataclass_fields__}
            return _jsonable_object(fields, *inner)
        return readable(str(value))
    except Exception:  # the agent's own __str__ or __iter__ may raise anything
        return f"<{type(value).__name__}>"


def _describe(error: BaseException, _: type | None) -> str:
    return "is required" if isinstance(error, KeyError) else str(error.args[0])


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
    hook = make_dict_structure_fn(kind, _converter, **_overrides(kind))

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


def _is_union(kind: Any) -> bool:
    return get_origin(kind) in (Union, UnionType)


def _build_converter() -> cattrs.Converter:
    # cattrs coerces by default: "false" would become True, and null would become "None".
    converter = cattrs.Converter()
    for scalar in (str, int, bool):
        converter.register_structure_hook(scalar, _require)
    converter.register_structure_hook(float, lambda value, _: _require(value, float, int))
    converter.register_structure_hook_func(lambda kind: get_origin(kind) is Literal, _literal)
    converter.register_structure_hook_factory(
        lambda kind: get_origin(kind) is list,
        lambda kind: _checked(list, cattrs.cols.list_structure_factory(kind, converter)),
    )
    converter.register_structure_hook_factory(
        lambda kind: get_origin(kind) is dict,
        lambda kind: _checked(dict, converter.gen_structure_mapping(kind)),
    )
    converter.register_structure_hook_factory(
        _is_union,
        lambda kind: (_optional_hook if NoneType in get_args(kind) else _union_hook)(kind),
    )
    converter.register_structure_hook_factory(attrs.has, _class_hook)
    converter.register_unstructure_hook_factory(
        attrs.has, lambda kind: make_dict_unstructure_fn(kind, converter, **_overrides(kind))
    )
    return converter


_converter = _build_converter()
_encoder = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=unstructure)
