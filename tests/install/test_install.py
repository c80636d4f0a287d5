"""The product works once installed, in a fresh environment, far from the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]


def wheel(scratch):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "-o", scratch, ROOT], check=True)
    return next(scratch.glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_agent_in_another_folder_chats_and_pauses(source, tmp_path, workspace):
    venv.create(tmp_path / "venv", with_pip=True)
    scripts = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([scripts / "pip", "install", "--quiet", source(tmp_path)], check=True)
    done = subprocess.run(
        [scripts / "langstage-lsp", "--agent", "approvals.py:graph", "--repl"],
        input="web\napprove\n",
        cwd=workspace,
        env={**os.environ, "LANGSTAGE_STATE_DIR": str(tmp_path / "state")},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Got: deployed web" in done.stdout) == (0, True), done.stderr
