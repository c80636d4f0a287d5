"""A repository's changes, less the files that may hold secrets. The work tree is left alone."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from langstage_lsp.workspace.files import FileProblem, TooLarge
from langstage_lsp.workspace.tree import is_secret

_SECONDS = 120
# A user's own settings must not change the format, or run a program.
_GIT = ("git", "--no-optional-locks", "-c", "core.quotePath=false", "-c", "core.fsmonitor=false")
_DIFF = (
    *("-c", "diff.autoRefreshIndex=false", "-c", "diff.suppressBlankEmpty=false", "diff"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"),
)
_KEYS = (".pem", ".key", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc")


class Changes(NamedTuple):
    """`left_out` names the changed files that may hold secrets."""

    diff: str
    left_out: list[str]


@frozen
class Git:
    """Sees only what is under `folder`. `limit` is on a diff, in bytes."""

    folder: Path
    limit: int
    env_files: Collection[Path | None] = ()
    _env: dict[str, str] = Factory(dict)

    def top(self) -> Path:
        return Path(self._run("rev-parse", "--show-toplevel").removesuffix("\n"))

    def staged(self) -> Changes:
        return self._diff("--cached")

    def working(self, base: str | None = None) -> Changes:
        """Since HEAD, or since it left `base`, with the files that git does not know yet."""
        since = self._fork_point(base) if base else self._head()
        listed = self._run("ls-files", "--others", "--exclude-standard", "-z")
        index = self._run("rev-parse", "--git-path", "index").removesuffix("\n")
        with tempfile.TemporaryDirectory() as scratch:
            # New files are announced to a copy of the index, so that one diff has them all.
            with contextlib.suppress(FileNotFoundError):
                shutil.copy2(self.folder / index, Path(scratch, "index"))
            copy = evolve(self, env={"GIT_INDEX_FILE": str(Path(scratch, "index"))})
            if listed:
                nested = [name for name in listed.split("\0") if name.endswith("/")]  # repositories
                quiet = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={scratch}")
                copy._run(*quiet, "add", "-N", "--ignore-removal", *_all_but(nested))
            return copy._diff(since)

    def _diff(self, since: str) -> Changes:
        diff = (*_DIFF, "--relative", since)
        secret = [
            name
            for name in self._run(*diff, "--name-only", "--no-renames", "-z", "--").split("\0")
            if any(map(is_secret, Path(name).parts))
            or name.endswith(_KEYS)
            or self.folder / name in self.env_files
        ]
        return Changes(self._run(*diff, *_all_but(secret)).replace("\r\n", "\n"), secret)

    def _head(self) -> str:
        try:
            return self._run("rev-parse", "--verify", "HEAD").strip()
        except FileProblem:  # before the first commit, everything is new
            return self._run("hash-object", "-t", "tree", "--stdin").strip()

    def _fork_point(self, base: str) -> str:
        try:
            return self._run("merge-base", "--end-of-options", base, "HEAD").strip()
        except FileProblem:
            problem = f"`{base}` is not a branch or commit that shares history with HEAD."
            raise FileProblem(problem) from None

    def _run(self, *arguments: str) -> str:
        with tempfile.TemporaryFile() as output:
            try:
                done = subprocess.run(
                    [*_GIT, *arguments],
                    cwd=self.folder,
                    env={**os.environ, **self._env},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    timeout=_SECONDS,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                raise FileProblem(f"`git` cannot be run: {error}.") from None
            if done.returncode:
                raise FileProblem(f"`git` failed: {done.stderr.decode(errors='replace').strip()}")
            if output.seek(0, os.SEEK_END) > self.limit:
                raise TooLarge(f"The diff is over the limit of {self.limit // 2**20} MB.")
            output.seek(0)
            return output.read().decode(errors="replace")


def _all_but(names: list[str]) -> list[str]:
    return ["--", ".", *(f":(exclude,literal){name}" for name in names)]
