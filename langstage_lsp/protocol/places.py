"""LSP's own shapes for places in a file, without the cost of importing lsprotocol."""

from attrs import frozen


@frozen
class Position:
    """Zero-based. `character` counts in the position encoding that `initialize` negotiated."""

    line: int
    character: int


@frozen
class Range:
    start: Position
    end: Position


@frozen
class Location:
    uri: str
    range: Range


@frozen
class Diagnostic:
    range: Range
    message: str
    severity: int | None = None
    source: str | None = None
