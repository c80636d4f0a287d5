"""Matches files' names against a glob, with `**`, `{a,b}` and a leading `!`."""

import fnmatch
import itertools
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from langstage_lsp.workspace.tree import Tree

Filter = Callable[[str], bool]


def glob_filter(tree: Tree, folder: Path, glob: str | None) -> Filter:
    """A glob with no slash is for a file's name. One with a slash starts from `folder`."""
    if not glob:
        return bool
    if glob.startswith("!"):
        unwanted = glob_filter(tree, folder, glob.lstrip("!"))
        return lambda name: not unwanted(name)
    if glob.startswith(root := f"{tree.root.as_posix()}/"):
        folder, glob = tree.root, f"/{glob.removeprefix(root)}"
    skipped = len(folder.relative_to(tree.root).parts)
    globs = [
        each.removeprefix("./").lstrip("/").split("/") if "/" in each else ["**", each]
        for each in itertools.islice(_alternatives(glob), 64)
    ]

    def fits(name: str) -> bool:
        parts = name.split("/")
        return any(_fits(each, parts[skipped:] or parts[-1:]) for each in globs)

    return fits


def _alternatives(glob: str) -> Iterable[str]:
    pieces = re.split(r"\{([^{}]*)\}", glob)
    choices = [piece.split(",") if at % 2 else [piece] for at, piece in enumerate(pieces)]
    return map("".join, itertools.product(*choices))


def _fits(glob: list[str], parts: list[str]) -> bool:
    reached = {0}
    for piece in glob:
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
            continue
        matched = (
            at for at in reached if at < len(parts) and fnmatch.fnmatchcase(parts[at], piece)
        )
        if not (reached := {at + 1 for at in matched}):
            return False
    return len(parts) in reached
