import os
import shutil
import subprocess
import sys

import pytest

from tests.cli.terminal import Terminal
from tests.support.hosts import TIMEOUT

COMMAND = [sys.executable, "-P", "-m", "langstage_lsp"]


@pytest.fixture
def environment(tmp_path):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("LANGSTAGE_")}
    return {**inherited, "LANGSTAGE_STATE_DIR": str(tmp_path / "state")}


@pytest.fixture
def run(workspace, environment):
    """run(*args) runs the command to its end in `workspace`, with pipes on all sides."""

    def run(*args, typed="", cwd=workspace, **env):
        done = subprocess.run(
            [*COMMAND, *args],
            cwd=cwd,
            env={**environment, **env},
            input=typed.encode(),
            capture_output=True,
            timeout=TIMEOUT,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    return run


@pytest.fixture
def start(workspace, environment):
    """start(*args) leaves the command running."""
    started = []

    def start(*args, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        started.append(subprocess.Popen([*COMMAND, *args], cwd=workspace, env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def terminal(workspace, environment):
    """terminal(*args) starts the command in a real terminal."""
    if not shutil.which("tmux"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("tmux is not installed")
    opened = []

    def open_(*args, **env):
        opened.append(Terminal([*COMMAND, *args], workspace, {**environment, **env}))
        return opened[-1]

    yield open_
    for each in opened:
        each.close()
