"""Tools that let your agent see the editor, and change files with the user's approval.

create_agent(model, editor_tools())
create_deep_agent(model, backend=editor_backend())
"""

from typing import TYPE_CHECKING

from langstage_lsp.tools.toolkit import editor_tools

if TYPE_CHECKING:
    from deepagents.backends import CompositeBackend

__all__ = ["editor_backend", "editor_tools"]


def editor_backend() -> "CompositeBackend":
    """A deepagents backend on the workspace, with the approvals and limits of `editor_tools`."""
    from langstage_lsp.tools.backend import WithScratchSpace

    return WithScratchSpace()
