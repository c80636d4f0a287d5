"""Finds files by a few letters of their path, for `@` completion."""

import asyncio
import itertools
import os
import re
import time
from bisect import bisect_right
from collections.abc import Iterator

from langstage_lsp.workspace.files import FileProblem
from langstage_lsp.workspace.tree import Tree

MAX_FILES = 500_000
_QUICK_SECONDS = 0.02
_REST = 10  # times as long as a listing took, before the next


class _Column:
    """One string for each file, joined so that a query is a single scan."""

    def __init__(self, rows: list[str]) -> None:
        self._text = "\n" + "\n".join(rows) + "\n"
        self._starts = list(itertools.accumulate((len(row) + 1 for row in rows), initial=0))

    def rows(self, pattern: str) -> Iterator[int]:
        for found in re.finditer(pattern, self._text):
            yield bisect_right(self._starts, found.start()) - 1


class _Listing:
    def __init__(self, tree: Tree) -> None:
        started = time.monotonic()
        names = itertools.islice(tree.walk(tree.root), MAX_FILES)
        self.names = sorted(sorted(name for name in names if name.isprintable()), key=len)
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
        rows = itertools.chain(
            self._files.rows(f"\n{exact}[.\n]"),
            self._files.rows(f"\n{exact}"),
            self._files.rows(exact),
            self._paths.rows(exact),
            self._files.rows(scattered) if "/" not in query else (),
            self._paths.rows(scattered),
        )
        return (self.names[row] for row in rows)


class Finder:
    """A small workspace is listed for each query. A large one is answered from its last listing,
    while a new one is made.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._listing: _Listing | None = None
        self._making: asyncio.Task[_Listing] | None = None

    async def find(self, query: str, limit: int) -> list[str]:
        listing = self._listing
        if listing is None or listing.took < _QUICK_SECONDS:
            listing = await asyncio.shield(self._refresh())
        elif time.monotonic() - listing.made > listing.took * _REST:
            self._refresh()
        query = "".join(query[:256].lower().replace("\\", "/").split("\n")).removeprefix("./")
        found: dict[str, None] = {}
        for name in listing.matches(query):
            if name not in found and self._is_offered(name):
                found[name] = None
                if len(found) == limit:
                    break
        return list(found)

    def _is_offered(self, name: str) -> bool:
        path = os.path.join(self.tree.root, name)
        try:
            disguised = os.path.islink(path) and self.tree.is_private(self.tree.locate(name))
        except FileProblem:
            return False
        return os.path.isfile(path) and not disguised

    def _refresh(self) -> asyncio.Task[_Listing]:
        async def make() -> _Listing:
            self._listing = await asyncio.to_thread(_Listing, self.tree)
            return self._listing

        if self._making is None or self._making.done():
            self._making = asyncio.create_task(make())
        return self._making
