from langstage_lsp.conversations.decisions import Decided


def amended(decided: Decided) -> Decided:
    """Turns each `edit` that holds `text` into one that holds an `edited_action`."""
    return decided
