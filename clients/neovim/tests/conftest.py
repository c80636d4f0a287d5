import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from editor import Editor

AGENTS = Path(__file__).parent / "agents"


@pytest.fixture
def project(tmp_path):
    root = tmp_path.resolve() / "project"
    root.mkdir()
    return root


@pytest.fixture
def start(project, tmp_path):
    """Starts Neovim in the project, after giving the project one of the test agents."""
    with ExitStack() as editors:

        def start(agent=None, **options):
            if agent:
                shutil.copy(AGENTS / f"{agent}.py", project / "agent.py")
                (project / "langstage.toml").write_text('[agent]\nspec = "agent.py:graph"\n')
            editor = Editor(project, tmp_path / "home", **options)
            editors.callback(editor.quit)
            return editor

        yield start


@pytest.fixture
def editor(start):
    return start("helper")
