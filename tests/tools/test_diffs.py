"""The diff, the editor's edits and an amendment each lead from one text to the other."""

import random
import subprocess

import pytest

from langstage_lsp.conversations.proposals import _replacement
from langstage_lsp.protocol.places import Position
from langstage_lsp.tools.target import _edits
from langstage_lsp.workspace.diffs import MAX_DIFF_CHARACTERS, unified
from langstage_lsp.workspace.text import Text


@pytest.mark.parametrize("seed", range(60))
def test_every_form_of_a_change_gives_the_new_text(seed, tmp_path):
    chance = random.Random(seed)
    size, variety = chance.choice([1, 6, 40, 3000]), chance.choice([2, 50, 10**6])

    def lines(count):
        endings = ["\n", "\n", "😀\r\n", "\f\n"]
        return [f"{chance.randrange(variety)}{chance.choice(endings)}" for _ in range(count)]

    old = lines(size)
    new = old.copy()
    for _ in range(chance.randint(1, 12)):
        at = chance.randint(0, len(new))
        new[at : at + chance.randrange(3)] = lines(chance.randrange(3))
    before, after = "".join(old) + chance.choice(["", "end"]), "".join(new) + chance.choice("\n.")

    (tmp_path / "f").write_bytes(before.encode())
    patch = unified("f", before, after).encode()
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=tmp_path, check=True)
    assert (tmp_path / "f").read_bytes().decode() == after

    text = Text(before)
    for edit in reversed(_edits(Text(before), Text(after))):
        text.replace(
            *(Position(**edit["range"][side]) for side in ("start", "end")), edit["newText"]
        )
    assert text.text == after

    found, replacement = _replacement(before, after)
    assert before.count(found) == 1 and before.replace(found, replacement) == after


def test_a_diff_that_is_cut_says_so():
    diff = unified("f", None, "line\n" * MAX_DIFF_CHARACTERS)
    assert len(diff) < MAX_DIFF_CHARACTERS + 200 and "too long to show" in diff.splitlines()[-1]
