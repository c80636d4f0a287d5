"""Installing, starting, trust and failures to start."""

import re
import shlex
import shutil
import subprocess
import sys
import venv

import pytest
from editor import PLUGIN, REPO

SYSTEM_PATH = "/usr/bin:/bin"


def launcher(path, mark, *arguments):
    """A real server behind a script that leaves a mark when it is run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    command = shlex.join([sys.executable, *arguments])
    path.write_text(f'#!/bin/sh\ntouch {shlex.quote(str(mark))}\nexec {command} "$@"\n')
    path.chmod(0o755)
    return mark


def server_on_path(folder, mark):
    launcher(folder / "langstage-lsp", mark, "-m", "langstage_lsp")
    return {"PATH": f"{folder}:{SYSTEM_PATH}"}


def answer_trust(editor, command, key):
    editor.keys(f"<C-\\><C-n>:{command}<CR>")
    editor.until(lambda: editor.nvim.api.get_mode()["mode"] == "r?")
    editor.keys(key)


def health(editor):
    def report():
        text = "\n".join(editor.nvim.current.buffer[:])
        return "Project:" in text and text

    return editor.until(report)


@pytest.mark.oldest
def test_nothing_loads_or_is_mapped_until_used(start):
    editor = start(trusted=False)
    assert editor.statusline() == ""
    loaded = editor.lua("return vim.tbl_keys(package.loaded)")
    assert [name for name in loaded if "langstage" in name or name == "vim.lsp"] == ["langstage"]
    maps = [m for mode in "nxi" for m in editor.nvim.api.get_keymap(mode)]
    ours = [m["lhs"] for m in maps if "LangStage" in m.get("rhs", "")]
    assert "<Plug>(langstage-toggle)" in ours
    assert all(name.startswith("<Plug>") for name in ours)
    assert editor.nvim.call("getcompletion", "LangStage de", "cmdline") == [
        "delete",
        "demo",
        "detach",
    ]
    assert editor.nvim.call("getcompletion", "LangStage approve ", "cmdline") == ["all"]


@pytest.mark.oldest
def test_nothing_runs_without_trust(start, project, tmp_path):
    ran = launcher(project / ".venv/bin/python", tmp_path / "ran")
    env = server_on_path(project / ".venv/bin", ran)
    editor = start("helper", options={}, trusted=False, env=env)
    for command in ("LangStage", "LangStage send hi", "LangStage demo", "LangStage install"):
        answer_trust(editor, command, "<CR>")
        editor.hears("Not trusted")
    answer_trust(editor, "checkhealth langstage", "c")
    assert "Not trusted" in health(editor)
    assert not ran.exists()

    editor.nvim.command("bwipeout")
    answer_trust(editor, "LangStage send hi", "t")
    editor.settles("Echo: hi")
    assert ran.exists()
    editor.nvim.command("checkhealth langstage")
    assert re.search(
        r"OK langstage-lsp \d.*OK The agent agent.py:graph is ready", health(editor), re.S
    )

    editor.run("untrust")
    editor.until(lambda: editor.server() is None)
    ran.unlink()
    editor.nvim.command("tabfirst")
    editor.nvim.call("win_gotoid", editor.window("prompt"))
    editor.keys("i@")
    editor.until(lambda: editor.draft() == "@")
    answer_trust(editor, "LangStage send again", "c")
    editor.hears("Not trusted")
    assert editor.server() is None
    assert not ran.exists()


def test_the_demo_needs_no_trust(start, project, tmp_path):
    ran = launcher(project / ".venv/bin/python", tmp_path / "ran")
    (project / "langgraph.py").write_text(f"open({str(ran)!r}, 'w')")
    env = server_on_path(tmp_path / "bin", tmp_path / "path")
    editor = start("helper", options={}, trusted=False, env=env)
    editor.run("demo")
    editor.keys("use a tool<C-s>")
    editor.settles("✓ ")
    editor.keys("<Esc><C-w>h")
    editor.say("ask me", "needs your decision")
    assert not ran.exists()
    assert editor.server().cwd() != str(project)


@pytest.mark.parametrize("chosen", ["cmd", "active", "path"])
def test_which_server_starts(start, project, tmp_path, chosen):
    marks = tmp_path / "marks"
    marks.mkdir()
    env, options = server_on_path(tmp_path / "bin", marks / "path"), {}
    if chosen != "path":
        launcher(project / ".venv/bin/python", marks / "project")
        launcher(tmp_path / "active/bin/python", marks / "active")
        env["VIRTUAL_ENV"] = tmp_path / "active"
    if chosen == "cmd":
        launcher(tmp_path / "mine", marks / "cmd", "-m", "langstage_lsp")
        options["cmd"] = [str(tmp_path / "mine")]
    editor = start(options=options, env=env)
    editor.run("open")
    editor.sees("This project has no agent yet.")
    assert [mark.name for mark in marks.iterdir()] == [chosen]


def test_having_no_agent_is_no_error(start):
    editor = start()
    editor.run("open")
    editor.sees("Try the demo")
    assert "--agent" not in editor.chat()
    editor.nvim.command("checkhealth langstage")
    assert "WARNING No agent is configured." in health(editor)


def test_a_missing_server_offers_the_install_command(start, project):
    venv.create(project / ".venv")
    editor = start(options={}, env={"PYTHONPATH": "", "PATH": project})
    editor.run("send hello")
    editor.settles("No module named langstage_lsp")
    assert editor.draft() == "hello"
    editor.go_to("Install the server")
    editor.keys("<CR>")
    assert editor.question()["prompt"] == f"Run {project}/.venv/bin/python -m pip install {REPO}"

    editor.lua('require("langstage").setup({ cmd = { "no-such-program" } })')
    editor.run("restart")
    editor.sees("`no-such-program` could not be run.")


def test_another_protocol_is_refused(start):
    newer = (
        "import runpy, langstage_lsp.protocol as p; p.VERSION = 2;"
        "runpy.run_module('langstage_lsp', run_name='__main__')"
    )
    editor = start(options={"cmd": [sys.executable, "-c", newer]})
    editor.run("open")
    editor.sees("The server speaks protocol 2, and this plugin speaks 1.")


def test_a_broken_agent(start, project):
    editor = start("helper")
    (project / "agent.py").write_text("import os\nimport no_such_module\n")
    editor.run("open")
    editor.sees("No module named 'no_such_module'")
    editor.run("quickfix")
    assert [item["lnum"] for item in editor.nvim.call("getqflist") if item["valid"]][-1] == 2

    editor.go_to("Try the demo")
    editor.keys("<CR>")
    editor.sees('Try "use a tool"')
    editor.say("think", "✻ Reasoning")


def test_restarting_the_agent_keeps_its_memory(editor):
    editor.say("first", "Echo: first")
    editor.lua("_G.events = {}")
    editor.run("restart")
    editor.until(lambda: "'ready'" in str(editor.lua("return _G.events")))
    editor.say("recall", "Remembered: first | recall")


def test_options(start):
    editor = start(options={"pyhton": "python"})
    editor.run("open")
    editor.hears("Unknown option `pyhton`")
    keys = {"send": "<F5>", "close": False}
    editor.nvim.vars["langstage"] = {"python": sys.executable, "side": "left", "keys": keys}
    editor.run("nonsense")
    editor.hears("Unknown subcommand `nonsense`")
    editor.keys("<Plug>(langstage-open)")
    assert editor.nvim.current.window.col == 0
    assert editor.nvim.call("maparg", "<F5>", "i") == "<Cmd>LangStage send<CR>"
    assert editor.nvim.call("maparg", "q", "n") == ""


def test_help_covers_every_command(start, tmp_path):
    editor = start()
    shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    editor.nvim.command(f"helptags {tmp_path}/doc")
    tags = (PLUGIN / "doc/tags").read_text()
    assert tags == (tmp_path / "doc/tags").read_text()
    for name in editor.nvim.call("getcompletion", "LangStage ", "cmdline"):
        assert f":LangStage-{name}\t" in tags


def test_vim_pack_installs_from_the_repository(start, tmp_path):
    source = tmp_path / "langstage-lsp"
    for folder in ("plugin", "clients/neovim"):
        shutil.copytree(REPO / folder, source / folder, ignore=shutil.ignore_patterns("tests"))
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Plugin"]):
        subprocess.run(["git", *arguments], cwd=source, check=True, capture_output=True)
    init = tmp_path / "init.lua"
    init.write_text(f'vim.pack.add({{ "file://{source}" }}, {{ confirm = false }})')
    editor = start("helper", init=init)
    editor.say("code", "Done.")
    assert "Use this:" in editor.screen()
    editor.nvim.command("help langstage")
    assert "site/pack/core/opt/langstage-lsp" in editor.nvim.current.buffer.name
