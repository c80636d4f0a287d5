"""Finds files by a few letters of their path, for `@` completion."""

import asyncio
import itertools
import os
import re
import stat
import time
from bisect import bisect_right
from collections.abc import Iterator

from langstage_lsp.workspace.files import FileProblem
from langstage_lsp.workspace.tree import Tree

MAX_FILES = 500_000
_QUICK_SECONDS = 0.02
_TOP_DEPTH = 2
_REST = 10  # times as long as a listing took, before the next


class _Column:
    """One string for each file, joined so that a query is a single scan."""

    def __init__(self, rows: list[str]) -> None:
        self._text = "\n" + "\n".join(rows) + "\n"
        self._starts = list(itertools.accumulate((len(row) + 1 for row in rows), initial=0))

    def __contains__(self, text: str) -> bool:
        return text in self._text

    def rows(self, pattern: str) -> Iterator[int]:
        for found in re.finditer(pattern, self._text):
            yield bisect_right(self._starts, found.start()) - 1


def _is_offered(tree: Tree, name: str) -> bool:
    """A file, or a link to one that is in the workspace and is not private."""
    try:
        mode = os.lstat(f"{tree.root}/{name}").st_mode
        if stat.S_ISLNK(mode) and not tree.is_private(target := tree.locate(name)):
            mode = target.stat().st_mode
    except (OSError, FileProblem):
        return False
    return stat.S_ISREG(mode) and name.isprintable()


class _Listing:
    def __init__(self, tree: Tree, depth: int | None = None) -> None:
        started = time.monotonic()
        names = itertools.islice(tree.walk(tree.root, depth), MAX_FILES)
        self.names = sorted(sorted(name for name in names if _is_offered(tree, name)), key=len)
        lowered = [name.lower() for name in self.names]
        self._paths = _Column(lowered)
        self._files = _Column([name.rpartition("/")[2] for name in lowered])
        self.made = time.monotonic()
        self.took = self.made - started

    def matches(self, query: str) -> Iterator[str]:
        """The best kind of match first, and within a kind the shortest path."""
        if not query:
            return iter(self.names)
        exact = re.escape(query)
        scattered = "\n" + "".join(f"[^\n{c}]*+{c}" for c in map(re.escape, query))
        scans = []
        if query in self._files:
            scans += [(self._files, way) for way in (f"\n{exact}[.\n]", f"\n{exact}", exact)]
        if query in self._paths:
            scans.append((self._paths, exact))
        if "/" not in query:
            scans.append((self._files, scattered))
        scans.append((self._paths, scattered))
        return (self.names[row] for column, pattern in scans for row in column.rows(pattern))


class Finder:
    """A small workspace is listed for each query. A large one is answered from its last listing,
    while a new one is made. Until it has one, a bare `@` gets the files nearest to the top.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._listing: _Listing | None = None
        self._making: asyncio.Task[_Listing] | None = None

    async def find(self, query: str, limit: int) -> list[str]:
        listing = self._listing
        if listing is None and not query:
            listing = await self._first_or_top()
        elif listing is None or listing.took < _QUICK_SECONDS:
            listing = await asyncio.shield(self._refresh())
        elif time.monotonic() - listing.made > listing.took * _REST:
            self._refresh()
        query = "".join(query[:256].lower().replace("\\", "/").split("\n")).removeprefix("./")
        found: dict[str, None] = {}
        for name in listing.matches(query):
            found[name] = None
            if len(found) == limit:
                break
        return list(found)

    async def _first_or_top(self) -> _Listing:
        top = await asyncio.to_thread(_Listing, self.tree, _TOP_DEPTH)
        await asyncio.wait([self._refresh()], timeout=_QUICK_SECONDS)
        return self._listing or top

    def _refresh(self) -> asyncio.Task[_Listing]:
        async def make() -> _Listing:
            self._listing = await asyncio.to_thread(_Listing, self.tree)
            return self._listing

        if self._making is None or self._making.done():
            self._making = asyncio.create_task(make())
        return self._making
