"""Describes a graph's shape, and where its nodes are written, without running any of it.

LangGraph's own `get_graph` simulates a run. That loses all that lies past a router with no
declared targets or past 250 steps, and it shows no tasks of the functional API.
"""

import functools
import inspect
import os
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from attrs import evolve
from langgraph.graph import END, START, StateGraph
from langgraph.pregel import Pregel

from langstage_lsp.protocol.agents import Graph, GraphEdge, GraphNode
from langstage_lsp.protocol.places import Location, Position, Range
from langstage_lsp.worker.graph.mermaid import mermaid

_INSTALLED = (sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"))

Shape = tuple[list[GraphNode], list[GraphEdge]]


def describe(graph: Pregel[Any, Any, Any, Any]) -> Graph:
    """A subgraph's nodes are `outer:inner`, as in frames. No edge leaves its own level."""
    nodes, edges = _shape(graph, None, ())
    return Graph(nodes, edges, mermaid(nodes, edges))


def _shape(graph: Any, parent: str | None, around: tuple[object, ...]) -> Shape:
    prefix = f"{parent}:" if parent else ""
    bodies = {name: node.bound for name, node in graph.nodes.items() if name != START}
    if isinstance(builder := getattr(graph, "builder", None), StateGraph):
        links = _declared_edges(builder)
    else:
        links = _task_edges(bodies)
    nodes = [GraphNode(prefix + START, START, parent)]
    edges = [evolve(e, source=prefix + e.source, target=prefix + e.target) for e in links]
    for name, body in bodies.items():
        inner, within = _subgraph(body, graph.nodes.get(name)), (*around, graph)
        recursive = any(inner is outer for outer in within)
        parts, paths = _shape(inner, prefix + name, within) if inner and not recursive else ([], [])
        places = [*map(_location, _functions(body)), *(part.location for part in parts)]
        nodes += [GraphNode(prefix + name, name, parent, _best(places)), *parts]
        edges += paths
    if any(link.target == END for link in links):
        nodes.append(GraphNode(prefix + END, END, parent))
    return nodes, edges


def _subgraph(body: Any, node: Any) -> Any:
    found = [body, *getattr(node, "subgraphs", ())]
    return next((graph for graph in found if isinstance(graph, Pregel)), None)


def _declared_edges(builder: StateGraph[Any, Any, Any, Any]) -> list[GraphEdge]:
    joins = [(source, target) for sources, target in builder.waiting_edges for source in sources]
    edges = [GraphEdge(*ends, conditional=False) for ends in sorted([*builder.edges, *joins])]
    undeclared = []
    for source, branches in builder.branches.items():
        for branch in branches.values():
            ends = branch.ends or _named_in(branch.path, builder)
            edges += [_choice(source, target, label) for label, target in ends.items()]
            undeclared += [] if ends else [source]
    for source, spec in builder.nodes.items():
        if isinstance(spec.ends, dict):
            edges += [_choice(source, target, label) for target, label in spec.ends.items()]
        elif spec.ends or "Command" in _words(spec.runnable):
            targets = spec.ends or _named_in(spec.runnable, builder).values()
            edges += [_choice(source, target, target) for target in targets]
        if handler := getattr(spec, "error_handler_node", None):
            edges.append(_choice(source, handler, "error"))
    reached = {edge.target for edge in edges}
    strays = [name for name in builder.nodes if name not in reached]
    edges += [_choice(s, target, target) for s in undeclared for target in [*strays, END]]
    left = {edge.source for edge in edges}
    edges += [GraphEdge(name, END, False) for name in builder.nodes if name not in left]
    known = {*builder.nodes, END}
    return [edge for edge in dict.fromkeys(edges) if edge.target in known]


def _choice(source: str, target: str, label: object) -> GraphEdge:
    return GraphEdge(source, target, True, None if label == target else str(label))


def _named_in(router: Any, builder: StateGraph[Any, Any, Any, Any]) -> dict[Any, str]:
    """A router that declares no targets most often spells them out."""
    words = _words(router)
    words |= {value for value in _values(router) if isinstance(value, str)}
    named = [name for name in builder.nodes if name in words]
    return {name: name for name in [*named, *([END] if named and END in words else [])]}


def _task_edges(bodies: dict[str, Any]) -> list[GraphEdge]:
    """The functional API has no edges, so each function leads to the tasks that it mentions."""
    edges = [GraphEdge(*ends, False) for name in bodies for ends in ((START, name), (name, END))]
    callers = list(bodies)
    for caller in callers:
        for value in _values(bodies[caller]):
            if type(value).__module__ == "langgraph.func" and hasattr(value, "__name__"):
                edges.append(_choice(caller, value.__name__, value.__name__))
                callers += [] if value.__name__ in bodies else [value.__name__]
                bodies.setdefault(value.__name__, value)
    return list(dict.fromkeys(edges))


def _functions(body: Any) -> Iterator[FunctionType]:
    """The Python functions behind a runnable, whatever wraps them."""
    if isinstance(body, Pregel) or body is None:
        return
    if tools := getattr(body, "tools_by_name", None):
        inner = list(tools.values())
    elif isinstance(body, functools.partial):
        inner = [getattr(body, "__wrapped__", body.func)]
    elif inspect.isroutine(body):
        function = inspect.unwrap(getattr(body, "__func__", body))
        yield from [function] if isinstance(function, FunctionType) else []
        return
    else:
        parts = [getattr(body, name, None) for name in ("func", "afunc", "coroutine")]
        own = [getattr(type(body), name, None) for name in ("_run", "invoke", "__call__")]
        inner = [*filter(None, parts), *getattr(body, "steps", ())] or own
    for part in inner:
        yield from _functions(part)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _words(body: Any) -> set[str]:
    """The texts in a function's source, and `Command` if it names that."""
    codes = [code for function in _functions(body) for code in _codes(function.__code__)]
    constants = [c if isinstance(c, tuple) else (c,) for code in codes for c in code.co_consts]
    words = {word for group in constants for word in group if isinstance(word, str)}
    return words | {name for code in codes for name in code.co_names if name == "Command"}


def _values(body: Any) -> Iterator[Any]:
    """What a function refers to outside itself."""
    for function in _functions(body):
        names = dict.fromkeys(n for code in _codes(function.__code__) for n in code.co_names)
        yield from (function.__globals__[name] for name in names if name in function.__globals__)
        yield from _captured(function)


def _captured(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # a variable that was never assigned
            continue


def _location(function: FunctionType) -> Location | None:
    if function.__code__.co_filename.startswith(_INSTALLED):  # such as a middleware's decorator
        wrapped = (value for value in _captured(function) if isinstance(value, FunctionType))
        own = (f for f in wrapped if not f.__code__.co_filename.startswith(_INSTALLED))
        function = next(own, function)
    code = function.__code__
    if not os.path.isfile(code.co_filename):
        return None
    start = Position(code.co_firstlineno - 1, 0)
    return Location(Path(code.co_filename).absolute().as_uri(), Range(start, start))


def _best(places: list[Location | None]) -> Location | None:
    """The user's own code comes before a library's."""
    installed = tuple(Path(folder).as_uri() for folder in _INSTALLED)
    return min(filter(None, places), key=lambda p: p.uri.startswith(installed), default=None)
