"""The working tree's diff."""

import contextlib
import os
import subprocess
import tempfile

from langstage_lsp.workspace import diffs, files
from langstage_lsp.workspace.files import FileProblem, TooLarge
from langstage_lsp.workspace.tree import SECRET_GLOBS, Tree

_SECONDS = 20


def working_diff(tree: Tree, limit: int) -> str:
    """Staged, unstaged and new files, without env files. `limit` is in bytes."""
    if not tree.in_repository():
        raise FileProblem("The workspace is not in a git repository, so it has no diff.")
    paths = [
        ".",
        *(
            f":(exclude,glob,icase)**/{glob}{under}"
            for glob in SECRET_GLOBS
            for under in ("", "/**")
        ),
        *(
            f":(exclude,literal){tree.name(path)}"
            for path in tree.env_files()
            if path.is_relative_to(tree.root)
        ),
    ]
    try:
        base = _git(tree, limit, "rev-parse", "--verify", "HEAD")
    except FileProblem:  # there is no commit yet
        base = _git(tree, limit, "hash-object", "-t", "tree", "--stdin")
    plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--relative"]
    pieces = [_git(tree, limit, "diff", *plain, base.strip(), "--", *paths)]
    untracked = _git(tree, limit, "ls-files", "-z", "--others", "--exclude-standard", "--", *paths)
    room = limit - len(pieces[0])
    for name in filter(None, untracked.split("\0")):
        pieces.append(_new_file(tree, name))
        if (room := room - len(pieces[-1])) < 0:
            raise _too_large(limit)
    return "".join(pieces)


def _new_file(tree: Tree, name: str) -> str:
    with contextlib.suppress(FileProblem):
        if not (path := tree.root / name).is_symlink():
            return diffs.unified(name, None, files.read_text(path) or "")
    return f"New, and not shown because it is not text or is too large: {name}\n"


def _git(tree: Tree, limit: int, *arguments: str) -> str:
    with tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(
                ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments],
                cwd=tree.root,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise FileProblem(f"Cannot run git: {error}.") from None
        if done.returncode:
            raise FileProblem(f"git failed: {done.stderr.decode(errors='replace').strip()}")
        if output.seek(0, os.SEEK_END) > limit:
            raise _too_large(limit)
        output.seek(0)
        return output.read().decode(errors="replace")


def _too_large(limit: int) -> TooLarge:
    return TooLarge(f"The working tree's diff is over the limit of {limit // 2**20} MB.")
