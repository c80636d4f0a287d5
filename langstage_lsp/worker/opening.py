"""Turns the front's `Load` into an agent. Each kind of source is imported only when it is used."""

import asyncio
import contextlib
import os
from typing import TYPE_CHECKING, Any

from dotenv import load_dotenv

from langstage_lsp.config.files import ConfigError
from langstage_lsp.protocol.pipe import Load
from langstage_lsp.worker import specs
from langstage_lsp.worker.agent import Agent
from langstage_lsp.worker.failures import AgentError
from langstage_lsp.worker.graph.agent import GraphAgent
from langstage_lsp.worker.graph.savers import attach_saver, sqlite_saver
from langstage_lsp.worker.imports import OwnFiles

if TYPE_CHECKING:
    from langstage_lsp.worker.checkpoints.postgres_login import Login


def open_agent(
    load: Load,
    own_files: OwnFiles,
    loop: asyncio.AbstractEventLoop,
    cleanup: contextlib.AsyncExitStack,
) -> Agent:
    # Secrets are chosen first, while the environment is still the user's own. An address never
    # gets the workspace's env file or import paths, which could divert them.
    try:
        if load.source.kind != "spec":
            return _open_address(load, cleanup)
        login = _database_login(load.checkpoints) if load.checkpoints else None
    except ConfigError as error:
        raise AgentError(str(error)) from None
    os.chdir(load.workspace)
    # With our own agents, a workspace's module could stand in for a library, and its variables
    # could send the user's key to another host.
    if not specs.is_ours(load.source.target):
        os.environ.update(LANGSTAGE_WORKSPACE_ROOT=load.workspace)
        os.environ.update(load.env)
        if load.env_file:
            load_dotenv(load.env_file, override=True, encoding="utf-8-sig")
        own_files.add_import_paths(load.import_paths)
    found = specs.find(load.source.target, own_files, load.configurable)
    return loop.run_until_complete(_open_object(found, load, login, cleanup))


def _open_address(load: Load, cleanup: contextlib.AsyncExitStack) -> Agent:
    from langstage_lsp.worker.remote.http import Connection

    if load.source.kind == "url":
        from langstage_lsp.worker.remote.agent import ServerAgent

        return ServerAgent.at(load.source, load.configurable, cleanup)
    from langstage_lsp.worker.agui.endpoint import EndpointAgent

    connection = Connection.to(load.source.target, "`agent.agui_url`", "The AG-UI endpoint")
    return EndpointAgent(connection, sqlite_saver(load, cleanup), load.configurable)


def _database_login(address: str) -> "Login":
    from langstage_lsp.worker.checkpoints.postgres_login import login_for

    return login_for(address)


async def _open_object(
    found: Any, load: Load, login: "Login | None", cleanup: contextlib.AsyncExitStack
) -> Agent:
    built = await specs.build(found, cleanup)
    if specs.is_remote_graph(built):
        from langstage_lsp.worker.remote.agent import ServerAgent

        return ServerAgent.of(built, load.configurable, cleanup)
    if specs.is_agui_agent(built):
        from langstage_lsp.worker.agui.hosted import HostedAgent

        saver = await attach_saver(built.graph, load, login, cleanup)
        return HostedAgent(built, saver, load.configurable)
    return GraphAgent(built, await attach_saver(built, load, login, cleanup), load.configurable)
