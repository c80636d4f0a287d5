"""Turns the front's `Load` into an agent."""

import asyncio
import contextlib
import os
from typing import Any

from dotenv import load_dotenv

from langstage_lsp.protocol.pipe import Load
from langstage_lsp.worker import specs
from langstage_lsp.worker.agent import Agent
from langstage_lsp.worker.graph.agent import GraphAgent
from langstage_lsp.worker.graph.savers import attach_saver
from langstage_lsp.worker.imports import OwnFiles


def open_agent(
    load: Load,
    own_files: OwnFiles,
    loop: asyncio.AbstractEventLoop,
    cleanup: contextlib.AsyncExitStack,
) -> Agent:
    os.chdir(load.workspace)
    os.environ.update(load.env)
    if load.env_file:
        load_dotenv(load.env_file, override=True, encoding="utf-8-sig")
    own_files.add_import_paths(load.import_paths)
    found = specs.find(load.source.target, own_files, load.configurable)
    return loop.run_until_complete(_open_graph(found, load, cleanup))


async def _open_graph(found: Any, load: Load, cleanup: contextlib.AsyncExitStack) -> Agent:
    graph = await specs.build(found, cleanup)
    return GraphAgent(graph, await attach_saver(graph, load, cleanup), load.configurable)
