"""Compares two texts by line, in close to linear time whatever they hold."""

import difflib
import io
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from langstage_lsp.workspace.files import with_lf

MAX_DIFF_CHARACTERS = 2**20
_CONTEXT = 3
_SMALL = 40_000  # pairs of lines. difflib is cubic at worst
_DEPTH = 8


class Change(NamedTuple):
    """Lines `start` to `end` of the old text become `new_start` to `new_end` of the new."""

    start: int
    end: int
    new_start: int
    new_end: int


def changes(old: list[str], new: list[str]) -> list[Change]:
    return list(_changes(old, new, Change(0, len(old), 0, len(new)), _DEPTH))


def trimmed(old: list[str], new: list[str], span: Change) -> Change:
    """Without the lines that both sides begin and end with."""
    start, end, new_start, new_end = span
    while start < end and new_start < new_end and old[start] == new[new_start]:
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    return Change(start, end, new_start, new_end)


def lines_of(text: str) -> list[str]:
    """As diff and patch count them."""
    return io.StringIO(text, newline="\n").readlines()


def keeping_endings(before: str, after: str) -> str:
    """Where `before` mixes CRLF and LF, each line that `after` shares with it keeps its own."""
    if not 0 < before.count("\r\n") < before.count("\n"):
        return after
    old, new = lines_of(before), lines_of(after)
    lines, at = list[str](), 0
    for change in changes(lines_of(with_lf(before)), lines_of(with_lf(after))):
        lines += old[at : change.start] + new[change.new_start : change.new_end]
        at = change.end
    return "".join(lines + old[at:])


def unified(name: str, before: str | None, after: str) -> str:
    """`before` is None for a new file. A diff that is too long to show ends by saying so."""
    old, new, name = lines_of(before or ""), lines_of(after), name.lstrip("/")
    name = name if name.isprintable() else repr(name)
    pieces = ["--- /dev/null\n" if before is None else f"--- a/{name}\n", f"+++ b/{name}\n"]
    room = MAX_DIFF_CHARACTERS
    for line in _hunks(old, new):
        if (room := room - len(line)) < 0:
            pieces.append("\\ The diff is cut here: the change goes on, and is too long to show\n")
            break
        pieces.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(pieces)


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    groups: list[list[Change]] = []
    for change in changes(old, new):
        if not groups or change.start - groups[-1][-1].end > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(change)
    for group in groups:
        first, last = group[0], group[-1]
        above, below = min(_CONTEXT, first.start), min(_CONTEXT, len(old) - last.end)
        at = first.start - above
        now = _span(first.new_start - above, last.new_end + below)
        yield f"@@ -{_span(at, last.end + below)} +{now} @@\n"
        for change in group:
            yield from (f" {line}" for line in old[at : change.start])
            yield from (f"-{line}" for line in old[change.start : change.end])
            yield from (f"+{line}" for line in new[change.new_start : change.new_end])
            at = change.end
        yield from (f" {line}" for line in old[at : at + below])


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _changes(old: list[str], new: list[str], span: Change, depth: int) -> Iterator[Change]:
    start, end, new_start, new_end = span = trimmed(old, new, span)
    left, right = old[start:end], new[new_start:new_end]
    if not left or not right:
        yield from [span] if left or right else []
    elif len(left) * len(right) <= _SMALL:
        for tag, a, b, c, d in difflib.SequenceMatcher(None, left, right, False).get_opcodes():
            if tag != "equal":
                yield Change(start + a, start + b, new_start + c, new_start + d)
    elif depth and (anchors := _anchors(left, right)):
        a = c = 0
        for b, d in [*anchors, (len(left), len(right))]:
            if a < b or c < d:
                gap = Change(start + a, start + b, new_start + c, new_start + d)
                yield from _changes(old, new, gap, depth - 1)
            a, c = b + 1, d + 1
    else:
        yield span


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """Pairs of equal lines, in order. As in patience diff, those that each side has once."""
    if len(old) == len(new):  # lines that were changed in place need no search
        aligned = [(at, at) for at, line in enumerate(old) if line == new[at]]
        if len(aligned) > 0.99 * len(old):
            return aligned
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    tops: list[int] = []
    piles = []
    for _, place in pairs:
        piles.append(pile := bisect_left(tops, place))
        tops[pile : pile + 1] = [place]
    longest: list[tuple[int, int]] = []
    for pair, pile in zip(reversed(pairs), reversed(piles), strict=True):
        if pile == len(tops) - 1 - len(longest):
            longest.append(pair)
    return longest[::-1]
