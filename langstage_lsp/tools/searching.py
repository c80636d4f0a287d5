"""Lists and searches the workspace, without its private files."""

import contextlib
import functools
import itertools
import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

from langstage_lsp.tools.buffers import text_of, unsaved
from langstage_lsp.tools.globs import Filter, glob_filter
from langstage_lsp.tools.limits import MAX_MATCH_CHARACTERS, shortened
from langstage_lsp.workspace.files import MAX_FILE_BYTES, SNIFF_BYTES, FileProblem, with_lf
from langstage_lsp.workspace.tree import Tree, is_secret

_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_FOUND = re.compile(rb"([^\0]+)\0(\d+)[:\0](.*)")


class Match(NamedTuple):
    name: str
    line: int
    text: str


@frozen
class Query:
    pattern: str
    regex: bool = False
    ignore_case: bool = False

    def compiled(self) -> re.Pattern[str]:
        pattern = self.pattern if self.regex else re.escape(self.pattern)
        try:
            return re.compile(pattern, re.MULTILINE | (re.IGNORECASE if self.ignore_case else 0))
        except (re.error, RecursionError, OverflowError) as error:
            raise FileProblem(f"The pattern is not a regular expression: {error}.") from None


def children(tree: Tree, folder: Path) -> list[str]:
    """A folder's name ends with a slash."""
    _require_public(tree, folder)
    names = set(tree.walk(folder, depth=1)) - ({tree.name(folder)} if folder.is_dir() else set())
    return sorted(name + "/" * os.path.isdir(tree.root / name) for name in names)


def files_under(tree: Tree, folder: Path, glob: str | None, limit: int) -> list[str]:
    _require_public(tree, folder)
    names = filter(glob_filter(tree, folder, glob), tree.walk(folder))
    found = (name for name in names if not os.path.isdir(tree.root / name))
    return sorted(itertools.islice(found, limit))


def search(tree: Tree, start: Path, glob: str | None, query: Query, limit: int) -> list[Match]:
    """Unsaved files are searched as the editor has them."""
    _require_public(tree, start)
    if not query.pattern or set(query.pattern) & {"\n", "\0"}:
        raise FileProblem("The pattern must be text from one line.")
    pattern, wanted = query.compiled(), glob_filter(tree, start, glob)
    changed = {tree.name(path): path for path in unsaved(tree) if path.is_relative_to(start)}
    hidden = set(map(tree.name, tree.env_files()))

    def on_disk(name: str) -> bool:
        return name not in changed and name not in hidden and wanted(name)

    in_editor = (
        match
        for name, path in changed.items()
        if wanted(name) and not tree.is_private(path)
        for match in _matches(name, text_of(path).text, pattern)
    )
    command = _ripgrep(tree, query) or _git_grep(query)
    saved = _run(command, tree, start, on_disk) if command else _scan(tree, start, query, on_disk)
    with contextlib.closing(saved):
        found = itertools.chain(in_editor, _not_ignored(tree, saved, limit))
        return sorted(itertools.islice(found, limit))


def _not_ignored(tree: Tree, matches: Iterator[Match], at_once: int) -> Iterator[Match]:
    """Before version 15, ripgrep misreads the .gitignore of a folder above the one it searches."""
    while some := list(itertools.islice(matches, at_once)):
        public = tree.not_ignored({tree.root / match.name for match in some})
        yield from (match for match in some if tree.root / match.name in public)


def _require_public(tree: Tree, path: Path) -> None:
    if not os.path.exists(path):
        raise FileProblem(f"There is no file or folder {tree.name(path)}.")
    if tree.is_private(path):
        raise FileProblem(
            f"{tree.name(path)} is an env file or is ignored by git, so it is not listed or "
            "searched. read_file can ask the user for a file."
        )


def _ripgrep(tree: Tree, query: Query) -> list[str] | None:
    if not (program := shutil.which("rg")):
        return None
    # Globs that select files are not passed on: they would override .gitignore.
    return [
        *(program, "--no-config", "--hidden", "--no-ignore-dot", "--glob=!.git", "--no-messages"),
        *("--null", "--line-number", "--with-filename", "--no-heading", "--color=never"),
        *(f"--max-filesize={MAX_FILE_BYTES}", "--path-separator=/", "--max-columns-preview"),
        f"--max-columns={MAX_MATCH_CHARACTERS * 4}",
        *(["--engine=auto", "--crlf"] if query.regex else ["--fixed-strings"]),
        *["--ignore-case"] * query.ignore_case,
        *["--no-require-git"] * (not tree.in_repository()),
        f"--regexp={query.pattern}",
    ]


def _git_grep(query: Query) -> list[str] | None:
    """Only for plain text: git's regular expressions and case folding vary with its build."""
    program = shutil.which("git")
    if not program or query.regex or (query.ignore_case and not query.pattern.isascii()):
        return None
    return [
        *(program, "--literal-pathspecs"),
        *("-c", "core.fsmonitor=false", "-c", "grep.fullName=false"),
        *("grep", "--no-index", "--exclude-standard", "-I", "--null", "--line-number"),
        *("--no-column", "--no-color", *["--ignore-case"] * query.ignore_case),
        *("--fixed-strings", "-e", query.pattern),
    ]


def _run(command: list[str], tree: Tree, start: Path, wanted: Filter) -> Generator[Match]:
    @functools.lru_cache(maxsize=1)
    def name_of(path: bytes) -> str | None:
        name = os.fsdecode(path).removeprefix("./")
        return name if wanted(name) and not any(map(is_secret, name.split("/"))) else None

    command = [*command, "--", f"./{tree.name(start)}".removesuffix("/.")]
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(command, cwd=tree.root, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            for found in filter(None, map(_FOUND.match, process.stdout or ())):
                if name := name_of(found[1]):
                    yield _match(name, int(found[2]), found[3].decode("utf-8-sig", "replace"))
            if process.wait() > 1 and errors.seek(0) == 0 and (why := errors.read(1000)):
                raise FileProblem(f"The search failed. {why.decode(errors='replace')}")
        finally:
            process.kill()


def _scan(tree: Tree, start: Path, query: Query, wanted: Filter) -> Generator[Match]:
    pattern, root = query.compiled(), os.path.join(tree.root, "")
    plain = not (query.regex or query.ignore_case)
    needed = query.pattern.encode(errors="replace") if plain else b""
    for name in filter(wanted, tree.walk(start)):
        data = _contents(root + name)
        if data and needed in data and b"\0" not in data[:SNIFF_BYTES]:
            yield from _matches(name, data.decode("utf-8-sig", "replace"), pattern)


def _contents(path: str) -> bytes | None:
    try:
        status = os.lstat(path)  # a link may lead out of the workspace
        if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
            file = os.open(path, _READ_ONLY)  # `open` would take a third longer
            try:
                return os.read(file, status.st_size)
            finally:
                os.close(file)
    except OSError:
        pass
    return None


def _matches(name: str, text: str, pattern: re.Pattern[str]) -> Iterator[Match]:
    text, at, number = with_lf(text), 0, 1
    while at < len(text) and (found := pattern.search(text, at)):
        start = text.rfind("\n", 0, found.start()) + 1
        end = text.find("\n", found.start()) % (len(text) + 1)
        number += text.count("\n", at, start)
        if start < len(text) and pattern.search(text, start, end):
            yield _match(name, number, text[start:end])
        at, number = end + 1, number + 1


def _match(name: str, line: int, text: str) -> Match:
    return Match(name, line, shortened(text, MAX_MATCH_CHARACTERS))
