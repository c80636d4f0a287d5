from pathlib import Path
from typing import Any

from langstage_lsp.protocol.inputs import Attachment


def content_for(text: str, attachments: list[Attachment], workspace: Path) -> Any:
    """What the model gets. May raise a Refusal."""
    return text
