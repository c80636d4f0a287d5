"""The editor at the other end of the connection."""

import asyncio
import contextlib
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from langstage_lsp.conversations.editor import Editor
from langstage_lsp.server.app import Server
from langstage_lsp.server.open_documents import Document, Documents
from langstage_lsp.workspace.files import MAX_FILE_BYTES, FileProblem, path_of, read_text, with_lf

_ANSWER_SECONDS = 30


class ConnectedEditor(Editor):
    def __init__(self, server: Server, documents: Documents) -> None:
        self._server = server
        self._documents = documents
        abilities = server.protocol.client_capabilities.workspace
        shapes = abilities and abilities.workspace_edit
        self._applies = bool(abilities and abilities.apply_edit)
        self._versions = bool(shapes and shapes.document_changes)
        self._creates = bool(shapes and "create" in (shapes.resource_operations or ()))

    @property
    def encoding(self) -> str:
        return self._documents.encoding

    def text(self, path: Path) -> Document | None:
        return self._documents.at(path)

    async def buffer(self, path: str) -> dict[str, Any]:
        answer = {**await super().buffer(path), "applies": self._applies}
        if document := self.text(Path(path)):
            if len(document.text) > MAX_FILE_BYTES:
                raise FileProblem(f"The file is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
            answer |= {"text": document.text, "version": document.version}
        return answer

    async def unsaved(self) -> list[str]:
        texts = {d.path: d.text for d in self._documents.open.values() if d.path}
        return await asyncio.to_thread(
            lambda: [str(path) for path, text in texts.items() if _differs(path, text)]
        )

    async def apply(self, path: str, version: int | None, create: bool, edits: list[Any]) -> bool:
        document = self.text(Path(path))
        if (document and document.version) != version:
            raise FileProblem("The file changed just now, so the edit was not made.")
        if create and not (self._creates and self._versions):
            return False
        uri = self._documents.uri_of(Path(path))
        changes = [types.TextEdit(_range(edit["range"]), edit["newText"]) for edit in edits]
        edit = types.WorkspaceEdit(changes={uri: changes})
        if self._versions:
            known = types.OptionalVersionedTextDocumentIdentifier(uri, version)
            change = types.TextDocumentEdit(known, changes)
            edit = types.WorkspaceEdit(document_changes=[*[types.CreateFile(uri)] * create, change])
        params = types.ApplyWorkspaceEditParams(edit, f"Agent edit of {Path(path).name}")
        answer = await self._request(types.WORKSPACE_APPLY_EDIT, params)
        answer = answer if isinstance(answer, dict) else {}
        if answer.get("applied") is not True:
            why = answer.get("failureReason") or "The file may have changed."
            raise FileProblem(f"The editor did not apply the edit. {why}")
        return True

    async def ask(self, request: str, params: dict[str, Any]) -> Any:
        if not (self._server.offer or {}).get("editor"):
            return await super().ask(request, params)
        if "uri" in params and (path := path_of(params["uri"])):
            params = {**params, "uri": self._documents.uri_of(path)}
        return await self._request(request, params)

    async def _request(self, method: str, params: object) -> Any:
        try:
            return await self._server.ask(method, params, _ANSWER_SECONDS)
        except TimeoutError:
            raise FileProblem(f"The editor did not answer within {_ANSWER_SECONDS} s.") from None
        except JsonRpcException as error:
            raise FileProblem(f"The editor reported an error: {error.message}") from None


def _range(span: Any) -> types.Range:
    return types.Range(types.Position(**span["start"]), types.Position(**span["end"]))


def _differs(path: Path, text: str) -> bool:
    with contextlib.suppress(FileProblem):
        return with_lf(read_text(path) or "") != with_lf(text)
    return False
