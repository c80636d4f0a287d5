"""Finds the agent that a spec names, in whatever form its author exported it."""

import contextlib
import importlib
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph import StateGraph
from langgraph.pregel.protocol import PregelProtocol

from langstage_lsp.worker.failures import AgentError
from langstage_lsp.worker.imports import OwnFiles

_USUAL_NAME = "graph"


def find(spec: str, own_files: OwnFiles, configurable: dict[str, Any]) -> Any:
    """The object that the spec names or, if that is a factory, what it returns."""
    where, colon, name = spec.rpartition(":")
    if not colon or spec.endswith(".py"):
        where, name = spec, ""
    module = own_files.import_file(Path(where)) if where.endswith(".py") else _import(where)
    found: Any = module
    for attribute in (name or _USUAL_NAME).split("."):
        if not hasattr(found, attribute):
            raise AgentError(f"{where} has no `{name or _USUAL_NAME}`. {_graphs_in(module)}")
        found = getattr(found, attribute)
    if is_agent(found):
        return found
    if isinstance(found, Runnable) or not callable(found):
        kind = type(found).__name__
        raise AgentError(f"`{name}` in {where} is a {kind}, not a graph. {_graphs_in(module)}")
    try:
        return _call_factory(found, name, configurable)
    except RuntimeError as error:  # some factories call asyncio.run, and others need a loop
        if "no running event loop" not in str(error):
            raise

    async def in_the_loop() -> Any:
        return _call_factory(found, name, configurable)

    return in_the_loop()


async def build(found: Any, cleanup: contextlib.AsyncExitStack) -> Any:
    """Finishes what `find` returned. A factory may be async, or a context manager."""
    if inspect.isawaitable(found):
        found = await found
    if not is_agent(found) and isinstance(found, contextlib.AbstractAsyncContextManager):
        found = await cleanup.enter_async_context(found)
    elif not is_agent(found) and isinstance(found, contextlib.AbstractContextManager):
        found = cleanup.enter_context(found)
    if not is_agent(found):
        raise AgentError(f"The agent's factory returned a {type(found).__name__}, not a graph.")
    return found.compile() if isinstance(found, StateGraph) else found


def is_agent(value: object) -> bool:
    return isinstance(value, PregelProtocol | StateGraph) or is_agui_agent(value)


def is_ours(spec: str) -> bool:
    """A demo or the built-in agent, which runs none of the workspace's code."""
    return spec.startswith("langstage_lsp.")


def is_agui_agent(value: object) -> bool:
    return _is_a(value, "ag_ui_langgraph.agent", "LangGraphAgent")


def is_remote_graph(value: object) -> bool:
    return _is_a(value, "langgraph.pregel.remote", "RemoteGraph")


def _is_a(value: object, module: str, name: str) -> bool:
    """Imports nothing: whoever made such a value has imported its module."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _import(name: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise AgentError(f"`{name}` is not an agent. Write path/to/agent.py:name or module:name.")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as missing:
        if f"{name}.".startswith(f"{missing.name}."):
            raise AgentError(f"There is no module named '{missing.name}'.") from None
        raise


def _call_factory(factory: Any, name: str, configurable: dict[str, Any]) -> Any:
    """Like LangGraph Server, it passes the config to a factory that takes one."""
    parameters = list(inspect.signature(factory).parameters.values())
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    required = [p for p in named if p.default is p.empty]
    configs = [p for p in named if p.name == "config" or "RunnableConfig" in str(p.annotation)]
    takers = configs[:1] or required[:1]
    if unknown := [p.name for p in required if p not in takers]:
        raise AgentError(f"`{name}` needs `{unknown[0]}`, but a factory can take only a config.")
    config = {"configurable": dict(configurable)}
    if takers and takers[0].kind is inspect.Parameter.POSITIONAL_ONLY:
        return factory(config)
    return factory(**{taker.name: config for taker in takers})


def _graphs_in(module: ModuleType) -> str:
    names = [name for name, value in vars(module).items() if is_agent(value)]
    return f"Its graphs: {', '.join(names)}." if names else "It defines no graph."
