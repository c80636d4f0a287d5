"""Splits an input that is too large for one pass. Every character ends up in some part."""

import re
from collections.abc import Iterable, Iterator

_FILE = re.compile(r"^(?=diff --)", re.MULTILINE)
_HUNK = re.compile(r"^(?=@@)", re.MULTILINE)
_LINE = re.compile(r".*\n|.+")
_RANGES = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
_RANGES_ROOM = 60


def split_text(text: str, size: int) -> list[str]:
    return list(_packed(_lines(text, size), size))


def split_diff(diff: str, size: int) -> list[str]:
    """Between files, else hunks, else lines. Each piece of a file says where it belongs."""
    pieces = (piece for file in _FILE.split(diff) for piece in _file_pieces(file, size))
    return list(_packed(pieces, size))


def _file_pieces(file: str, size: int) -> Iterable[str]:
    if len(file) <= size:
        return [file]
    header, *hunks = _HUNK.split(file)
    room = size - len(header)
    if not hunks or room < 2 * _RANGES_ROOM:
        return split_text(file, size)
    pieces = (piece for hunk in hunks for piece in _hunk_pieces(hunk, room))
    return (header + packed for packed in _packed(pieces, room))


def _hunk_pieces(hunk: str, size: int) -> Iterator[str]:
    if len(hunk) <= size or not (ranges := _RANGES.match(hunk)):
        yield from split_text(hunk, size)
        return
    old, new = int(ranges[1]), int(ranges[2])
    mid_line = True  # what follows the ranges, on their line, is not a line of the file
    for index, body in enumerate(split_text(hunk[ranges.end() :], size - _RANGES_ROOM)):
        marks = [line[0] for line in _LINE.findall(body)[mid_line:]]
        removed, added = (marks.count(" ") + marks.count(mark) for mark in "-+")
        opening = "" if index == 0 else " (the line goes on)\n" if mid_line else "\n"
        mid_line = not body.endswith("\n")
        ending = "\n" if mid_line else ""
        yield f"@@ -{old},{removed} +{new},{added} @@{opening}{body}{ending}"
        old, new = old + removed, new + added


def _lines(text: str, size: int) -> Iterator[str]:
    for line in _LINE.findall(text):
        if len(line) <= size:
            yield line
        else:
            yield from (line[start : start + size] for start in range(0, len(line), size))


def _packed(pieces: Iterable[str], size: int) -> Iterator[str]:
    part: list[str] = []
    length = 0
    for piece in pieces:
        if length and length + len(piece) > size:
            yield "".join(part)
            part, length = [], 0
        part.append(piece)
        length += len(piece)
    if length:
        yield "".join(part)
