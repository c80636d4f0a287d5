import os
import shutil
from pathlib import Path

import pytest

from tests.support.hosts import LspHost

AGENTS = Path(__file__).parent / "agents"


@pytest.fixture(autouse=True)
def _own_terminal_size():
    """pytest's readline exports a size, which would override that of each terminal under test."""
    for name in ("COLUMNS", "LINES"):
        os.environ.pop(name, None)


@pytest.fixture
def workspace(request, tmp_path):
    """A scratch project with the shared agents, and those in `agents/` beside the test file."""
    root = tmp_path / "work space"
    for folder in filter(Path.is_dir, [AGENTS, request.path.parent / "agents"]):
        shutil.copytree(folder, root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.pyc"))
    return root


@pytest.fixture
def launch(workspace, tmp_path):
    """launch("agent.py:graph") starts a real server in `workspace`, and kills it afterwards."""
    started = []

    def start(agent=None, *args, env=None, root=workspace, kind=LspHost, **initialize):
        args = [*(["--agent", agent] if agent else []), *args]
        started.append(kind(root, tmp_path / "state", args, env, **initialize))
        return started[-1].start()

    yield start
    for host in started:
        if host.process:
            host.kill()


@pytest.fixture
def ran(workspace):
    """ran() lists the lines that the agent's tools have written to `ran.log`."""
    log = workspace / "ran.log"
    return lambda: log.read_text().splitlines() if log.exists() else []
