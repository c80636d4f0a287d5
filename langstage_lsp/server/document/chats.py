"""The editor's chat documents: makes them, recognises them, and picks each one's agent."""

import uuid
from pathlib import Path

from attrs import evolve
from pygls.uris import to_fs_path

from langstage_lsp.authoring.specs import locate
from langstage_lsp.document import files, layout
from langstage_lsp.document.history import History
from langstage_lsp.protocol.params import ClientSettings
from langstage_lsp.protocol.refusals import Refusal
from langstage_lsp.server.app import Server
from langstage_lsp.server.document.chat import Chat
from langstage_lsp.server.document.window import Window
from langstage_lsp.server.open_documents import Document, Documents
from langstage_lsp.server.ranges import between
from langstage_lsp.workspace.text import Text


class Chats:
    """Nothing here runs the agent. `open` is by URI, and the one last typed in comes last."""

    def __init__(self, server: Server, documents: Documents, window: Window) -> None:
        self.open: dict[str, Chat] = {}
        self._server = server
        self._documents = documents
        self._window = window
        self._unsent: dict[str, str | None] = {}  # new chats, with the agent that each is for
        self._switched: tuple[ClientSettings, ClientSettings] | None = None
        documents.opened.connect(self._opened)
        documents.changed.connect(self._changed)
        documents.closed.connect(self._closed)
        server.initialized.connect(lambda: server.closing.callback(self._discard_unsent))

    def find(self, conversation: str) -> Chat | None:
        live = (chat for chat in self.open.values() if not chat.deleted)
        return next((chat for chat in live if chat.id == conversation), None)

    def require(self, conversation: str) -> Chat:
        if not (chat := self.find(conversation)):
            raise Refusal("unknownConversation", "That chat is not open any more.")
        return chat

    async def new(self, agent: str | None = None, draft: str = "") -> None:
        if agent and not self._switch(agent):
            raise Refusal("unsupported", f"The server's flags name another agent than {agent}.")
        conversation = uuid.uuid4().hex
        self._unsent[conversation] = agent
        await self.show(conversation, draft)

    async def show(self, conversation: str, draft: str = "") -> None:
        if chat := self.find(conversation):
            uri, text = chat.mirror.document.uri, chat.mirror.document.text
        else:
            history = History(layout.preamble(self._project))
            if conversation not in self._unsent or self._exists(conversation):
                history.add(self._server.host.transcript(conversation))
            uri = files.chat_path(self._state, conversation).as_uri()
            text = files.write(self._state, conversation, history.text, draft)
        end = between(Text(text, self._documents.encoding), len(text), len(text))
        await self._window.show(uri, end)

    def use_agent_of(self, chat: Chat) -> None:
        """A conversation whose own agent is gone goes on with the configured one."""
        record = self._server.host.library.transcripts.record(chat.id)
        agent = record.agent if record else self._unsent.get(chat.id)
        if agent is None or agent != self._server.host.agent.label:
            self._switch(None)
            if agent and agent != self._server.host.agent.label:
                place = locate(self._server.host.agent.home, agent)
                self._switch(agent if place and place.line is not None else None)

    def _switch(self, agent: str | None) -> bool:
        """None returns to the editor's own settings."""
        server, own = self._server, self._server.settings
        if self._switched and self._switched[1] is own:
            own = self._switched[0]
        wanted = evolve(own, agent_spec=agent, demo=None) if agent else own
        if wanted != server.settings:
            server.settings, self._switched = wanted, (own, wanted)
            server.settings_changed.emit()
        return server.host.agent.label == agent

    @property
    def _state(self) -> Path:
        assert self._server.host.library.folder
        return self._server.host.library.folder

    @property
    def _project(self) -> Path:
        root = self._server.workspace.root_uri
        return Path((root and to_fs_path(root)) or self._server.host.agent.home)

    def _exists(self, conversation: str) -> bool:
        return self._server.host.library.transcripts.record(conversation) is not None

    def _opened(self, document: Document) -> None:
        if previous := self.open.pop(document.uri, None):
            previous.close()
        if document.path and (id := files.conversation_at(self._state, document.path)):
            self.open[document.uri] = Chat(self._server, self._window, id, document, self._project)

    def _changed(self, document: Document) -> None:
        if chat := self.open.pop(document.uri, None):
            self.open[document.uri] = chat
            chat.mirror.notice_change()

    def _closed(self, document: Document) -> None:
        if chat := self.open.pop(document.uri, None):
            chat.close()

    def _discard_unsent(self) -> None:
        for conversation in self._unsent:
            if not self._exists(conversation):
                files.discard_if_blank(self._state, conversation)
