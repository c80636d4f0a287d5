"""Finds the graphs that a Python file defines, by reading it."""

import ast
import functools
import re
import warnings
from collections.abc import Iterator
from typing import Literal

from attrs import frozen

MAX_SOURCE_BYTES = 2**20

_HINTS = re.compile(r"langgraph|deepagents|langchain\.agents|langchain import|\.compile\(")
_LIBRARIES = ("langgraph", "langchain", "deepagents")
_BUILDERS = {"StateGraph", "MessageGraph", "create_supervisor", "create_swarm"}
_FACTORIES = {"create_agent", "create_react_agent", "create_deep_agent"}
_CHAINED = ("add_", "set_", "with_config")
_BUILDER_NAME = re.compile("builder|graph|workflow", re.IGNORECASE)

Kind = Literal["builder", "graph"] | None
Function = ast.FunctionDef | ast.AsyncFunctionDef


@frozen
class Definition:
    """`line` counts from 0."""

    name: str
    line: int


def graphs_in(source: str) -> list[Definition]:
    """Compiled graphs at the top level, and the factories of those that are not built there."""
    return _graphs_in(source) if _HINTS.search(source) else []


@functools.lru_cache(maxsize=4)  # editors ask for code actions at each move of the cursor
def _graphs_in(source: str) -> list[Definition]:
    try:
        return _Reader().graphs(module) if (module := _parsed(source)) else []
    except RecursionError:
        return []


def line_of(source: str, name: str) -> int | None:
    """Where the top level last gives this name a value, whatever the value is."""
    module = _parsed(source)
    statements = _statements(module.body if module else [])
    return max((s.lineno - 1 for s in statements if name in _bound_by(s)), default=None)


def _parsed(source: str) -> ast.Module | None:
    if len(source) > MAX_SOURCE_BYTES:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class _Reader:
    def __init__(self) -> None:
        self._imported: dict[str, str] = {}  # what each local name is called in its library
        self._returns: dict[str, Kind] = {}
        self._called: set[str] = set()

    def graphs(self, module: ast.Module) -> list[Definition]:
        found: dict[str, int] = {}
        kinds: dict[str, Kind] = {}
        for statement in _statements(module.body):
            self._follow(statement, kinds)
            for name in _bound_by(statement):
                found.pop(name, None)
                if kinds.get(name) == "graph" or self._is_factory(statement):
                    found[name] = statement.lineno - 1
        shown = found.keys() - self._called
        return [Definition(name, line) for name, line in found.items() if name in shown]

    def _follow(self, statement: ast.stmt, kinds: dict[str, Kind]) -> None:
        match statement:
            case ast.ImportFrom(module=str(module)) if module.startswith(_LIBRARIES):
                self._imported |= {a.asname or a.name: a.name for a in statement.names}
            case ast.Import():
                ours = [a for a in statement.names if a.name.startswith(_LIBRARIES)]
                self._imported |= {a.asname or a.name.partition(".")[0]: a.name for a in ours}
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                kinds |= dict.fromkeys(_bound_by(statement), self._kind(value, kinds))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                calls = [d.func for d in statement.decorator_list if isinstance(d, ast.Call)]
                entrypoint = "entrypoint" in map(self._library_name, calls)
                kinds[statement.name] = "graph" if entrypoint else None
                self._returns[statement.name] = self._result(statement, dict(kinds))

    def _result(self, function: Function, kinds: dict[str, Kind]) -> Kind:
        for statement in _statements(function.body):
            self._follow(statement, kinds)
            match statement:
                case ast.Return(value=value) | ast.Expr(value=ast.Yield(value=value)):
                    if kind := self._kind(value, kinds):
                        return kind
        return None

    def _kind(self, value: ast.expr | None, kinds: dict[str, Kind]) -> Kind:
        match value:
            case ast.Name(id=name):
                return kinds.get(name)
            case ast.Call(func=called) if self._library_name(called) in _BUILDERS:
                return "builder"
            case ast.Call(func=called) if self._library_name(called) in _FACTORIES:
                return "graph"
            case ast.Call(func=ast.Name(id=name)) if self._returns.get(name):
                self._called.add(name)
                return self._returns[name]
            case ast.Call(func=ast.Attribute(value=owner, attr="compile"), args=args):
                # A builder from another file is known only by its name.
                likely = not args and _BUILDER_NAME.search(ast.unparse(owner))
                return "graph" if self._kind(owner, kinds) == "builder" or likely else None
            case ast.Call(func=ast.Attribute(value=owner, attr=method)):
                return self._kind(owner, kinds) if method.startswith(_CHAINED) else None
        return None

    def _library_name(self, called: ast.expr) -> str | None:
        match called:
            case ast.Name(id=name):
                return self._imported.get(name)
            case ast.Attribute(value=owner, attr=name) if self._library_name(owner):
                return name
            case ast.Subscript(value=generic):
                return self._library_name(generic)
        return None

    def _is_factory(self, statement: ast.stmt) -> bool:
        if not isinstance(statement, Function) or not self._returns[statement.name]:
            return False
        given = [*statement.args.posonlyargs, *statement.args.args]
        required = given[: len(given) - len(statement.args.defaults)]
        return statement.name[0] != "_" and [a.arg for a in required] in ([], ["config"])


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those that run in this scope when the file is imported."""
    for statement in body:
        if isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test):
            yield from _statements(statement.orelse)
        elif isinstance(statement, ast.If | ast.Try | ast.With | ast.AsyncWith):
            for block in ("body", "orelse", "finalbody"):
                yield from _statements(getattr(statement, block, []))
        else:
            yield statement


def _bound_by(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.Assign(targets=targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr()):
            return [name]
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.ImportFrom(names=names):
            return [alias.asname or alias.name for alias in names]
    return []
