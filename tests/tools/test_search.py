"""Listing, searching and `@` completion."""

import asyncio
import itertools
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from langstage_lsp.tools import editor_tools
from langstage_lsp.workspace.finder import Finder
from langstage_lsp.workspace.tree import Tree
from tests.support.hosts import TIMEOUT
from tests.support.waiting import until
from tests.tools.editor import result

GIT = shutil.which("git")
TOOLS = {tool.name: tool for tool in editor_tools()}
FILES = {
    ".gitignore": "out/\n*.log\n!keep.log\n",
    ".ignore": "!out/\n",
    "src/.gitignore": "/local.py\n",
    "src/app.py": "\ufeffneedle\r\nhay\r\nNeedle é\r\n",
    "src/deep/local.py": "a needle",
    "keep.log": "needle\n",
    "binary": "\0needle\n",
    **dict.fromkeys(["out/a.py", "a.log", "src/local.py", ".env", "src/.ENV.x"], "needle\n"),
}


def plant(root):
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    (root / "link").symlink_to(".env")


@pytest.fixture(scope="module")
def ripgrep():
    if found := shutil.which("rg"):
        return str(Path(found).parent)
    installer = Path(__file__).parents[2] / "scripts/tool"
    done = subprocess.run([installer, "ripgrep"], capture_output=True, text=True)
    if done.returncode and not os.environ.get("CI"):
        pytest.skip("ripgrep is not installed")
    assert shutil.which("rg", path=done.stdout.strip()), done.stderr
    return done.stdout.strip()


@pytest.fixture(
    params=list(itertools.product(["rg", "git", "nothing"], ["plain", "repository"])), ids=str
)
def use(request, tmp_path_factory, tmp_path, monkeypatch):
    """Calls a tool with no server, as another host would, and with one program on PATH."""
    program, kind = request.param
    plant(tmp_path)
    (tmp_path / "folder link").symlink_to("out")
    if kind == "repository":
        subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
        (tmp_path / ".git/notes").write_text("needle\n")
    programs = tmp_path_factory.mktemp("bin")
    if program != "nothing":
        folder = request.getfixturevalue("ripgrep") if program == "rg" else None
        (programs / program).symlink_to(shutil.which(program, path=folder))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.chdir(tmp_path)
    return lambda tool, **args: TOOLS[tool].invoke(args).splitlines()


def test_search_skips_what_is_private(use):
    python = ["src/app.py:1: needle", "src/deep/local.py:1: a needle"]
    assert use("search_files", pattern="needle") == ["keep.log:1: needle", *python]
    assert use("search_files", pattern="needle", path="src") == python
    assert use("search_files", pattern="needle", glob="*.{py,env}") == python
    assert use("search_files", pattern="needle", path="src/app.py") == python[:1]
    assert use("search_files", pattern="needle", glob="out/**") == ["No matches."]
    for path in ("out", ".env", "link"):
        assert "is ignored" in use("search_files", pattern="needle", path=path)[0]


def test_patterns(use):
    assert use("search_files", pattern="LE É", ignore_case=True) == ["src/app.py:3: Needle é"]
    assert use("search_files", pattern="^h.y$", regex=True) == ["src/app.py:2: hay"]
    assert (
        use("search_files", pattern="h.y") == use("search_files", pattern="-x") == ["No matches."]
    )
    assert "not a regular expression" in use("search_files", pattern="(", regex=True)[0]
    Path("many").write_text(f"straw{'x' * 5000}\n" + "straw\n" * 999)
    found = use("search_files", pattern="straw")
    assert len(found) == 201 and "truncated" in found[0] and "truncated" in found[-1]


def test_a_workspace_inside_a_larger_project_keeps_its_ignores(use, monkeypatch):
    Path("src/b.log").write_text("needle\n")
    subprocess.run([GIT, "init", "-q"], check=True)
    monkeypatch.chdir("src")
    assert use("search_files", pattern="needle") == [
        "app.py:1: needle",
        "deep/local.py:1: a needle",
    ]


def test_what_a_search_program_wrongly_finds_is_left_out(tmp_path, ripgrep, monkeypatch):
    """Old versions of ripgrep miss some ignores. This one misses them all."""
    plant(tmp_path)
    careless = tmp_path / "out/rg"
    careless.write_text(f'#!/bin/sh\nexec "{ripgrep}/rg" --no-ignore "$@"\n')
    careless.chmod(0o755)
    (tmp_path / "src/many.log").write_text("needle\n" * 999)
    monkeypatch.setenv("PATH", str(careless.parent))
    monkeypatch.chdir(tmp_path)
    found = TOOLS["search_files"].invoke({"pattern": "needle", "path": "src"})
    assert found == "src/app.py:1: needle\nsrc/deep/local.py:1: a needle"


def test_listing(use):
    assert use("list_files", path="src") == ["src/.gitignore", "src/app.py", "src/deep/"]
    assert use("list_files", glob="**/*.py") == ["src/app.py", "src/deep/local.py"]
    assert use("list_files", glob="src/*.py") == ["src/app.py"]
    assert use("list_files", path="src", glob=f"{Path.cwd()}/src/*.py") == ["src/app.py"]
    assert use("list_files", path="src", glob="!*.py") == ["src/.gitignore"]


def test_search_sees_unsaved_text(editor):
    plant(editor.workspace)
    editor.open("src/app.py", "hay\nneedle typed\n")
    editor.open(".env", "needle typed\n")
    found = result(editor.do(("search_files", {"pattern": "needle", "glob": "{app.py,.env}"})))
    assert found == "src/app.py:2: needle typed"


def test_completion(editor):
    def found(query, **more):
        files = editor.request("langstage/files", {"query": query, **more}).result["files"]
        assert all(file["uri"] == editor.uri(file["path"]) for file in files)
        return [file["path"] for file in files]

    plant(editor.workspace)
    for name in ("happy.py", "a_p_p", "apple"):
        (editor.workspace / name).touch()
    until(lambda: found("APP")[:4] == ["src/app.py", "apple", "happy.py", "a_p_p"])
    assert found("s/d/loc") == found("local") == ["src/deep/local.py"]
    assert found(".env") == found("link") == found("out/") == found("]^\\(") == []
    assert len(found("", limit=2)) == 2


def test_a_bare_first_query_does_not_wait_for_a_slow_listing(tmp_path):
    plant(tmp_path)
    listed = threading.Event()

    class SlowTree(Tree):
        def walk(self, start, depth=None):
            assert depth or listed.wait(TIMEOUT)
            return super().walk(start, depth)

    async def queries(finder):
        top = await finder.find("", 50)
        listed.set()
        return top, await finder.find("local", 50)

    top, deep = asyncio.run(queries(Finder(SlowTree(tmp_path))))
    assert "src/app.py" in top and not {".env", "a.log", "link", "src/deep/local.py"} & set(top)
    assert deep == ["src/deep/local.py"]
