"""Which paths belong to the workspace, and which of those are private."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from attrs import frozen

from langstage_lsp.workspace.files import FileProblem


def is_secret(name: str) -> bool:
    """An env file, or git's own folder. Case is ignored, as some file systems do."""
    name = name.lower()
    return name in (".git", ".envrc") or name.startswith(".env.") or name.endswith(".env")


@frozen
class Tree:
    """`root` has its symlinks resolved. `env_file` is the agent's, which may have any name."""

    root: Path
    env_file: Path | None = None

    def locate(self, given: str) -> Path:
        """The real path of one that is relative to the workspace, or absolute inside it."""
        try:
            path = Path(os.path.realpath(self.root / given))
        except ValueError:
            raise FileProblem(f"{given!r} is not a valid path.") from None
        if not path.is_relative_to(self.root):
            raise FileProblem(f"{given} is outside the workspace, {self.root}.")
        return path

    def name(self, path: Path) -> str:
        """Relative where it can be."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def is_private(self, path: Path, given: str = "") -> bool:
        """Whether it is an env file or is ignored. `given` is the name by which it was reached."""
        parts = [*path.relative_to(self.root).parts, Path(given).name]
        return any(map(is_secret, parts)) or path in self.env_files() or self._is_ignored(path)

    def env_files(self) -> set[Path]:
        """The files that are env files under another name."""
        named = filter(None, [self.env_file, self.root / ".env"])
        return {Path(os.path.realpath(path)) for path in named}

    def in_repository(self) -> bool:
        return any((folder / ".git").exists() for folder in [self.root, *self.root.parents])

    def walk(self, start: Path, depth: int | None = None) -> Iterator[str]:
        """The name of each file, folder and link from `start` down that is not private."""
        skipped = len(os.path.join(self.root, ""))
        hidden = set(map(self.name, self.env_files()))
        for path in self._entries(start, depth=depth):
            name = str(path)[skipped:].replace(os.sep, "/")
            suspect = ".env" in name.lower() or ".git" in name.lower()
            if (
                name
                and name not in hidden
                and not (suspect and any(map(is_secret, name.split("/"))))
            ):
                yield name

    def not_ignored(self, paths: set[Path]) -> set[Path]:
        """Only the folders that lead to `paths` are read."""
        way = paths.union(*(path.parents for path in paths))
        return paths.intersection(self._entries(self.root, lambda entry: entry not in way))

    def _is_ignored(self, path: Path) -> bool:
        """A walk cannot reach a path that does not exist yet, so git is asked about that."""
        known = next(place for place in [path, *path.parents] if os.path.exists(place))
        return not self.not_ignored({known}) or (known != path and self._git_ignores(path))

    def _git_ignores(self, path: Path) -> bool:
        import subprocess

        command = ["git", "check-ignore", "--no-index", "--quiet", str(path)]
        try:
            done = subprocess.run(command, cwd=self.root, input=b"", capture_output=True)
        except OSError:
            return False
        return done.returncode == 0

    def _entries(
        self, start: Path, skip: Callable[[Path], bool] | None = None, depth: int | None = None
    ) -> Iterator[Path]:
        import rignore

        walker = rignore.walk(
            start,
            ignore_hidden=False,
            read_ignore_files=False,
            require_git=self.in_repository(),
            overrides=["!.git"],
            max_depth=depth,
            should_exclude_entry=skip,
        )
        while True:
            try:
                path = next(walker, None)
            except OSError:  # a folder that cannot be read, or that has just gone
                continue
            if path is None:
                return
            yield path
