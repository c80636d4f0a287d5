"""Splitting a diff, and reading findings."""

import difflib
import json
import random
import re
from pathlib import Path

import pytest

from langstage_lsp.workflows.findings import Finding, findings
from langstage_lsp.workflows.splitting import split_diff, split_text

ROOT = Path("/project")
GOOD = {"path": "a.py", "line": 3, "severity": "High", "message": "Use ```code``` here."}


def numbered(diff):
    """(file, number, text) of each line on the new side, as a reader of the diff would count."""
    for line in diff.split("\n"):
        if line.startswith("+++ "):
            file = line
        elif ranges := re.match(r"@@ \S+ \+(\d+)", line):
            number = int(ranges[1])
        elif line.startswith(("+", " ")):
            yield file, number, line
            number += 1


@pytest.mark.parametrize("seed", range(20))
def test_each_part_of_a_diff_fits_and_numbers_its_lines_rightly(seed):
    chance, diff = random.Random(seed), ""
    for name in range(chance.randint(1, 6)):
        old = [f"{n} {'x' * chance.randint(0, 80)}\n" for n in range(chance.randint(1, 300))]
        rate = chance.choice([0.02, 0.5])
        new = [
            line if chance.random() > rate else f"new {line}" * chance.randint(0, 2) for line in old
        ]
        body = difflib.unified_diff(old, "".join(new).splitlines(True), f"a/{name}", f"b/{name}")
        diff += f"diff --git a/{name} b/{name}\n{''.join(body)}"
    parts = split_diff(diff, 1000)
    assert max(map(len, parts)) <= 1000
    assert [line for part in parts for line in numbered(part)] == list(numbered(diff))
    assert re.findall(r"(?m)^-\d.*", "".join(parts)) == re.findall(r"(?m)^-\d.*", diff)


def test_a_line_longer_than_a_part_loses_nothing():
    diff = f"diff --git a/m b/m\n--- a/m\n+++ b/m\n@@ -0,0 +1 @@\n+{'é' * 5000}\n"
    parts = split_diff(diff, 1000)
    assert max(map(len, parts)) <= 1000 and "".join(parts).count("é") == 5000
    assert "".join(split_text(diff, 1000)) == diff


@pytest.mark.parametrize(
    "report",
    [
        f"Text.\n```json\n{json.dumps([GOOD])}\n```\nMore.",
        f"```python\nx\n```\r\n  ```\r\n{json.dumps([GOOD, GOOD], indent=1)}\r\n  ```",
        f"~~~JSON\n{json.dumps({'findings': [GOOD | {'line': '3', 'path': '/project/a.py'}]})}",
        f"```json\n[{{broken\n```\n```json\n{json.dumps([7, GOOD, {}])}\n```",
    ],
)
def test_findings_are_read_as_models_write_them(report):
    assert findings(report, ROOT) == [Finding(ROOT / "a.py", 3, "error", GOOD["message"])]


@pytest.mark.parametrize(
    "change",
    [
        *({"path": path} for path in ("../a.py", "/etc/passwd", "", "a\0", None)),
        *({"line": line} for line in (0, -1, True, 2.5, 2**31, "x", None)),
        *({"message": message} for message in (" ", ["x"])),
    ],
)
def test_a_finding_that_makes_no_sense_is_passed_over(change):
    assert findings(f"```json\n{json.dumps([GOOD | change])}\n```", ROOT) == []
