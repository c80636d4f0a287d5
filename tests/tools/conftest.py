import itertools
import shutil
from pathlib import Path

import pytest

from tests.conftest import AGENTS
from tests.tools.editor import Editor, capabilities

_numbers = itertools.count()


@pytest.fixture(scope="session")
def running():
    """Launching takes seconds, so tests that ask for the same server share one."""
    servers = {}
    yield servers
    for server in servers.values():
        server.kill()


@pytest.fixture
def editor_for(running, tmp_path_factory):
    """An editor in a new conversation, with no buffers, no rules and only the agents' files."""

    def get(agent="coder.py:graph", encoding="utf-16", applies=True):
        key = agent, encoding, applies
        if key not in running:
            if len(running) == 3:
                running.pop(list(running)[-1]).kill()
            folder = tmp_path_factory.mktemp("tools")
            root = folder / "work space"
            shutil.copytree(Path(__file__).parent / "agents", root)
            shutil.copy(AGENTS / "scripted.py", root)
            offer = capabilities(encoding, applies)
            running[key] = Editor(
                root, folder / "state", ["--agent", agent], None, capabilities=offer
            )
            assert running[key].start().ready()["state"] == "ready", running[key].status
        _clear(running[key])
        return running[key]

    return get


@pytest.fixture
def editor(editor_for):
    return editor_for()


def _clear(editor):
    editor.conversation = f"c{next(_numbers)}"
    for uri in editor.buffers:
        editor.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
    editor.buffers, editor.answers, editor.asked = {}, {}, []
    for rule in editor.request("langstage/rules", {}).result["rules"]:
        editor.request("langstage/revokeRule", {"id": rule["id"]})
    for path in editor.workspace.iterdir():
        if path.name not in ("coder.py", "deep_coder.py", "scripted.py"):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
