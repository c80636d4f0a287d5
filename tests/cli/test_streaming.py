"""However a reply is cut into tokens, the same text is shown."""

import io
import itertools

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console

from langstage_lsp.cli.output.blocks import Blocks
from langstage_lsp.cli.output.painter import Painter
from langstage_lsp.cli.output.pretty import PrettyView
from langstage_lsp.document.speakers import Speakers
from langstage_lsp.protocol.frames import Content, NodeEnd, NodeStart, TurnEnd, TurnStart

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
MARKUP = ["\n", "\n\n", "\n```\n", "\n~~~\n", "- ", "1. ", "> ", "# ", "    ", "**", "`", "<", ">"]
pieces = st.sampled_from([*MARKUP, "word ", "word ", "\x1b[2J", "&#27;", "🙂", "> " * 30])


def shown(tokens):
    view = PrettyView(Painter(Console(file=io.StringIO(), width=60)))
    view.changed = lambda: None
    view([TurnStart(1, "hi")])
    for token in tokens:
        view([Content(token, "m", "model")])
        assert len(view.live(10)) <= 10
    view([TurnEnd(1, "complete")])
    return view.take()


@seeded
@given(st.lists(pieces, max_size=25).map("".join), st.integers(1, 9))
def test_no_word_is_lost_or_repeated_wherever_the_tokens_end(reply, size):
    whole = shown([reply])
    assert shown([reply[at : at + size] for at in range(0, len(reply), size)]) == whole
    if "```" not in reply.replace("\n```\n", ""):  # a word after a fence names a language
        assert "".join(whole.split()).count("word") == reply.count("word")
    assert "\x1b" not in whole


def test_the_preview_of_a_long_block_stays_small_and_stays_code():
    blocks = Blocks()
    assert blocks.feed("Look:\n\n```python\n" + "x = 1\n\n" * 10_000 + "y" * 10) == ["Look:\n"]
    assert blocks.tail(lines=3, width=80) == f"```python\nx = 1\n\n{'y' * 10}"
    blocks.feed("y" * 10_000)
    assert blocks.tail(lines=3, width=80) == f"```python\n{'y' * 240}"


@seeded
@given(st.permutations("aaabbbccc"), st.booleans())
def test_branches_that_speak_at_once_are_shown_one_at_a_time(order, fan_out):
    node = {branch: "worker" if fan_out else branch for branch in "abc"}
    frames = [NodeStart(branch, f"team:{node[branch]}") for branch in "abc"]
    for at, branch in enumerate(order):
        frames.append(Content(branch, branch, node[branch]))
        if branch not in order[at + 1 :]:
            frames.append(NodeEnd(branch, f"team:{node[branch]}", 0))
    speakers = Speakers()
    text = [x.content for frame in frames for x in speakers.in_turn([frame]) if x.type == "content"]
    assert sorted("".join(run) for _, run in itertools.groupby(text)) == ["aaa", "bbb", "ccc"]
