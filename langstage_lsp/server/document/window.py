"""What the chat asks of the editor's window, as far as the editor can do it."""

import contextlib
import uuid
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from langstage_lsp.events import background
from langstage_lsp.server.app import Server

_PICK_SECONDS = 600


class Window:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._busy: dict[str, str] = {}

    def say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, message))

    async def show(self, uri: str, cursor: types.Range) -> None:
        params = types.ShowDocumentParams(uri, take_focus=True, selection=cursor)
        shown = await self._ask(types.WINDOW_SHOW_DOCUMENT, params)
        if not (isinstance(shown, dict) and shown.get("success")):
            self.say(f"Open {uri} to chat.")

    async def pick(self, message: str, titles: list[str]) -> str | None:
        actions = [types.MessageActionItem(title) for title in titles]
        params = types.ShowMessageRequestParams(types.MessageType.Info, message, actions)
        picked = await self._ask(types.WINDOW_SHOW_MESSAGE_REQUEST, params, _PICK_SECONDS)
        return picked.get("title") if isinstance(picked, dict) else None

    def refresh_lenses(self) -> None:
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            background(self._ask(types.WORKSPACE_CODE_LENS_REFRESH, None))

    def set_busy(self, conversation: str, busy: bool) -> None:
        window = self._server.client_capabilities.window
        if busy and conversation not in self._busy and window and window.work_done_progress:
            self._busy[conversation] = uuid.uuid4().hex
            background(self._begin(self._busy[conversation]))
        elif not busy and (token := self._busy.pop(conversation, None)):
            self._progress(token, types.WorkDoneProgressEnd())

    async def _begin(self, token: str) -> None:
        params = types.WorkDoneProgressCreateParams(token)
        await self._ask(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
        if token in self._busy.values():
            self._progress(token, types.WorkDoneProgressBegin("The agent is working"))

    def _progress(self, token: str, value: object) -> None:
        self._server.protocol.notify(types.PROGRESS, {"token": token, "value": value})

    async def _ask(self, method: str, params: object, *seconds: float) -> Any:
        with contextlib.suppress(JsonRpcException, TimeoutError):
            return await self._server.ask(method, params, *seconds)
