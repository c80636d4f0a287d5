import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langstage_lsp.document import layout
from langstage_lsp.document.history import History
from langstage_lsp.protocol import frames as f

WORDS = ["\n", "\r", " ", "#", "## ", "You", "Yo", "u", "Agent", "```", "Local ", "Variables", ":"]
PIECES = st.sampled_from([*WORDS, layout.HEADING, "\u2028", "> "])
NODES = st.sampled_from("ab")
FRAMES = st.lists(
    st.one_of(
        *[st.builds(lambda text, node: f.Content(text, node, node), PIECES, NODES)] * 4,
        st.builds(lambda text: f.Content(text, "a", "a"), PIECES),
        st.builds(lambda text: f.Reasoning(text, "a", "a"), PIECES),
        st.builds(lambda node: f.NodeStart(node, node), NODES),
        st.builds(lambda node: f.NodeEnd(node, node, 1), NODES),
        st.builds(lambda texts: f.Error("".join(texts)), st.lists(PIECES)),
    ),
    max_size=40,
) | st.lists(st.builds(lambda text: f.Content(text, "a", "a"), PIECES), max_size=40)


def rendered(frames):
    history = History("# Chat")
    history.add([*frames, f.TurnEnd(1, "complete")])
    return history.text


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(FRAMES)
def test_any_stream_matches_its_replay_and_makes_no_heading(frames):
    text = rendered(frames)
    assert text == rendered(f.joined(frames))
    assert not any(line.startswith(("## You ", "## Agent\n")) for line in text.splitlines(True))
    assert "Local Variables:" not in text
    parts = layout.split(layout.compose(text, "\n\nmine"))
    assert (parts.history, parts.draft) == (text, "\n\nmine")


@pytest.mark.parametrize(
    ("reply", "added"),
    [
        ("```\ncode", "\n```"),
        ("```\ncode\n```", ""),
        ("```md\n```python\ncode", "\n```"),
        ("```not a block``` at all", ""),
        ("- ```\n  code", "\n  ```"),
    ],
)
def test_only_a_code_block_that_was_left_open_is_closed(reply, added):
    assert rendered([f.Content(reply, "a", "a")]) == f"# Chat\n\n{reply}{added}"


def test_parallel_nodes_do_not_interleave():
    starts = [f.NodeStart(node, node) for node in "ab"]
    pieces = [f.Content(f"{node}{number} ", node, node) for number in range(3) for node in "ab"]
    assert rendered([*starts, *pieces]) == "# Chat\n\na0 a1 a2 \n\nb0 b1 b2 "
