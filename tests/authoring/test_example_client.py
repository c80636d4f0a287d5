import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.support.hosts import TIMEOUT

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/client.py"


@pytest.mark.parametrize(("answer", "runs"), [("y", True), ("n", False)])
def test_the_example_streams_and_asks(tmp_path, answer, runs):
    done = subprocess.run(
        [sys.executable, EXAMPLE, "ask me", "--demo=tools"],
        input=f"{answer}\n",
        cwd=tmp_path,
        env={**os.environ, "LANGSTAGE_STATE_DIR": str(tmp_path / "state")},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stderr
    assert "Approve?" in done.stdout
    assert "came back with" in done.stdout
    assert ("Pretended to send" in done.stdout) == runs


def test_the_page_quotes_the_example():
    page = (ROOT / "docs/writing-a-client.md").read_text()
    quotes = re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert quotes
    for quote in quotes:
        assert any(textwrap.indent(quote, " " * depth) in EXAMPLE.read_text() for depth in (0, 8))
