"""The handshake, settings, the agent's status and shutdown."""

from pathlib import Path
from typing import Any

from attrs import asdict
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import to_fs_path

from langstage_lsp import __version__, protocol
from langstage_lsp.config.settings import Overrides
from langstage_lsp.conversations.host import Host
from langstage_lsp.protocol import methods
from langstage_lsp.protocol.codec import ShapeError, structure
from langstage_lsp.protocol.params import ClientSettings, Empty
from langstage_lsp.server.app import Server

OFFER = {
    "protocol": protocol.VERSION,
    "version": __version__,
    "methods": [*methods.REQUESTS, *methods.NOTIFICATIONS],
}


def register(server: Server) -> None:
    folder = Path.cwd()
    server.protocol.experimental = {"langstage": OFFER}

    def overrides() -> Overrides:
        return Overrides(folder, server.flags, asdict(server.settings, recurse=False))

    server.settings_changed.connect(lambda: server.host.agent.configure(overrides()))

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        nonlocal folder
        uri = params.workspace_folders[0].uri if params.workspace_folders else params.root_uri
        folder = Path((uri and to_fs_path(uri)) or folder)
        server.settings = _settings(params.initialization_options)
        server.offer = _offer(params.capabilities.experimental)
        server.host = Host(overrides(), server.spare)
        server.closing.push_async_callback(server.host.close)
        server.end_with(params.process_id)
        if server.offer is None:  # such editors start servers unasked, and have no trust prompt
            server.host.agent.release_spare()
        else:
            server.host.agent.start()

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        host = server.host
        host.agent.status_changed.connect(lambda status: server.tell("langstage/status", status))
        server.tell("langstage/status", host.agent.status)
        host.changed.connect(lambda: server.tell("langstage/conversationsChanged", Empty()))
        if server.offer is not None:
            host.follow_other_processes()
        server.initialized.emit()

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def configure(params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and "langstage" in params.settings:
            server.settings = _settings(params.settings["langstage"])
            server.settings_changed.emit()

    @server.feature("langstage/restartAgent")
    async def restart_agent(_: Empty) -> None:
        await server.host.restart()

    @server.feature(types.SHUTDOWN)
    async def shutdown(_: None) -> None:
        server.leaving.emit()
        await server.host.cancel_turns()


def _settings(raw: Any) -> ClientSettings:
    try:
        # Lua has one empty table, and sends it as an array.
        given = {k: v for k, v in raw.items() if v != []} if isinstance(raw, dict) else raw
        return structure(given or {}, ClientSettings)
    except ShapeError as error:
        raise JsonRpcInvalidParams(f"Invalid langstage settings. {error}") from None


def _offer(experimental: Any) -> dict[str, Any] | None:
    offer = experimental.get("langstage") if isinstance(experimental, dict) else None
    return offer if isinstance(offer, dict) and offer.get("protocol") == protocol.VERSION else None
