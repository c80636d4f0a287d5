"""The server's copy of a document, against a plain model of what LSP specifies."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from langstage_lsp.protocol.places import Position
from langstage_lsp.workspace.text import Text

UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
pieces = st.text("ab\r\n\f\u2028é😀", max_size=12)


def places(text, encoding):
    """Each offset that a position can name, with that position."""
    codec, unit = UNITS[encoding]
    for offset in range(len(text) + 1):
        if not (text[:offset].endswith("\r") and text[offset:].startswith("\n")):
            *above, head = re.split("\r\n|\r|\n", text[:offset])
            yield offset, Position(len(above), len(head.encode(codec)) // unit)


@settings(derandomize=True, deadline=None, database=None)
@given(pieces, st.sampled_from(list(UNITS)), st.data())
def test_any_changes_leave_the_same_text_and_positions(model, encoding, data):
    text = Text(model, encoding)
    for _ in range(4):
        known = list(places(model, encoding))
        assert [(text.offset(at), text.position(offset)) for offset, at in known] == known
        ends = [data.draw(st.sampled_from(known)) for _ in range(2)]
        (start, first), (end, last) = sorted(ends, key=lambda place: place[0])
        new = data.draw(pieces)
        text.replace(first, last, new)
        model = model[:start] + new + model[end:]
        assert text.text == model


def test_a_position_past_the_end_means_the_end():
    text = Text("é😀\r\nb")
    assert [text.offset(Position(0, 99)), text.offset(Position(7, 0))] == [2, 5]
