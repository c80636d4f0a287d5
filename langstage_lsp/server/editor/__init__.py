"""What joins the agent to the editor: its buffers, `@` completion and always-allow rules."""

import functools

from langstage_lsp.protocol import params as p
from langstage_lsp.server.app import Server
from langstage_lsp.server.editor.connected import ConnectedEditor
from langstage_lsp.server.open_documents import Documents
from langstage_lsp.workspace.finder import Finder

_USUAL_FILES = 50
_MOST_FILES = 1000


def register(server: Server, documents: Documents) -> None:
    finder_for = functools.lru_cache(maxsize=1)(Finder)
    server.initialized.connect(lambda: server.host.use_editor(ConnectedEditor(server, documents)))

    @server.feature("langstage/files")
    async def files(params: p.FilesParams) -> p.FilesResult:
        tree, limit = server.host.agent.tree, min(params.limit or _USUAL_FILES, _MOST_FILES)
        names = await finder_for(tree).find(params.query, limit)
        return p.FilesResult([p.WorkspaceFile(name, (tree.root / name).as_uri()) for name in names])

    @server.feature("langstage/rules")
    def rules(_: p.Empty) -> p.RulesResult:
        return p.RulesResult(server.host.library.rules.all())

    @server.feature("langstage/revokeRule")
    def revoke_rule(params: p.RevokeRuleParams) -> None:
        server.host.library.rules.revoke(params.id)
