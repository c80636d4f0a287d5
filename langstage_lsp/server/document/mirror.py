"""Keeps the editor's buffer in step with the history, around whatever the user types."""

import asyncio
import contextlib
from collections.abc import Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from langstage_lsp.document import layout
from langstage_lsp.document.history import History
from langstage_lsp.events import background
from langstage_lsp.server.app import Server
from langstage_lsp.server.open_documents import Document
from langstage_lsp.server.ranges import between

_BATCH_SECONDS = 0.016
_ECHO_SECONDS = 1
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.5, 1, 2, 4)

Edit = tuple[int, int, str]


class Mirror:
    """One versioned edit is in flight at a time, and the next waits for its `didChange`.

    While the buffer is open, the only text that is removed is a draft that the agent has taken.
    """

    def __init__(self, server: Server, document: Document, history: History) -> None:
        self.document = document
        self._server = server
        self._history = history
        self._written: int | None = None
        self._written = self._position(layout.split(document.text))
        self._removals: list[str] = []
        self._additions: list[str] = []
        self._wanted = asyncio.Event()
        self._hurried = asyncio.Event()
        self._changed = asyncio.Event()
        self._task = background(self._run())

    @property
    def draft(self) -> str:
        """As it will be once the editor has caught up."""
        parts = layout.split(self.document.text)
        draft = layout.without(parts.draft if parts else "", self._removals)
        return draft + "".join(self._additions)

    def shows(self, length: int) -> bool:
        """Whether the user can see this much of the history."""
        return (self._position(layout.split(self.document.text)) or 0) >= length

    def remove_from_draft(self, text: str) -> None:
        self._removals += [text] if text else []
        self.update()

    def add_to_draft(self, text: str) -> None:
        self._additions.append(text)
        self.update()

    def update(self, at_once: bool = False) -> None:
        """Edits are spaced out, unless one is wanted `at_once`."""
        self._wanted.set()
        if at_once:
            self._hurried.set()

    def notice_change(self) -> None:
        self._changed.set()

    def close(self) -> None:
        self._task.cancel()

    async def _run(self) -> None:
        while await self._wanted.wait():
            self._wanted.clear()
            self._hurried.clear()
            delays = iter(_RETRY_SECONDS)
            version = self.document.version
            while not await self._step():
                if self.document.version != version:  # the user was quicker
                    version, delays = self.document.version, iter(_RETRY_SECONDS)
                elif delay := next(delays, None):
                    await self._until(lambda: self.document.version != version, delay)  # noqa: B023
                else:
                    break  # a read-only buffer, say: the next frame or action tries again
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_BATCH_SECONDS):
                    await self._hurried.wait()

    async def _step(self) -> bool:
        """Sends all that the buffer lacks. False if the editor did not take it."""
        document, history = self.document, self._history.text
        version, before = document.version, layout.split(document.text)
        removals, additions = len(self._removals), len(self._additions)
        self._written = self._position(before)

        def echoed() -> bool:
            now = layout.split(document.text)
            if now and before and self._written != len(history):
                return now.history != before.history
            return now != before

        if edits := self._edits(history, before):
            if await self._refuses(edits):
                return False
            # Eglot reports a change only once the user pauses, and its version lags until then.
            await self._until(lambda: document.version != version, None)
            if not await self._until(echoed, _ECHO_SECONDS):  # Neovim says yes to an old version
                return False
        self._written = len(history)
        del self._removals[:removals], self._additions[:additions]
        return True

    def _position(self, parts: layout.Parts | None) -> int | None:
        """How much of the history the buffer has. Once the user edits that part, we must count."""
        if parts and self._history.text.startswith(parts.history):
            return len(parts.history)
        return self._written

    def _edits(self, history: str, parts: layout.Parts | None) -> list[Edit]:
        text = self.document.text
        newline = "\r\n" if self.document.lines[0].endswith("\r\n") else "\n"
        news, end = history[self._written or 0 :], len(text)
        if parts is None:
            edits = [(end, end, layout.compose(news) + "".join(self._additions))]
        else:
            # A file from before a rewind holds a history that is no longer true.
            start = 0 if self._written is None else parts.history_end
            edits = [(start, parts.history_end, news), *self._cuts(parts, newline)]
            edits.append((end, end, "".join(self._additions)))
        return [(a, b, new.replace("\n", newline)) for a, b, new in edits if new or a != b]

    def _cuts(self, parts: layout.Parts, newline: str) -> list[Edit]:
        """Each takes the surplus blank lines above it. Below it, the user may be typing."""
        text, cuts, after = self.document.text, [], parts.draft_start
        gap = after + 2 * len(newline)
        for taken in self._removals:
            taken = taken.replace("\n", newline)
            if (start := layout.find_sent(text, taken, after)) is not None:
                after = start + len(taken)
                first = not text[parts.draft_start : start].strip("\r\n")
                cuts.append((min(start, gap) if first else start, after, ""))
        return cuts

    async def _refuses(self, edits: list[Edit]) -> bool:
        """Asks for the edits. An editor that does not answer in time may still apply them."""
        document = self.document
        changes = [types.TextEdit(between(document, a, b), new) for a, b, new in edits]
        workspace = self._server.client_capabilities.workspace
        edit = types.WorkspaceEdit(changes={document.uri: changes})
        if workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes:
            target = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
            edit = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(target, changes)])
        params = types.ApplyWorkspaceEditParams(edit)
        try:
            result = await self._server.ask(types.WORKSPACE_APPLY_EDIT, params)
        except JsonRpcException:  # Eglot's way to refuse an old version
            return True
        except TimeoutError:
            return False
        return not (isinstance(result, dict) and result.get("applied"))

    async def _until(self, condition: Callable[[], bool], seconds: float | None) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    self._changed.clear()
                    await self._changed.wait()
        return condition()
