"""Guided workflows, and terminal runs that are watched from the chat."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]


@pytest.fixture
def editor(start, project):
    editor = start("reviewer")
    (project / "shop.py").write_text("def mean(total):\n    return total\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Shop"]):
        subprocess.run([*GIT, *arguments], cwd=project, check=True, capture_output=True)
    (project / "shop.py").write_text("def mean(total):\n    return total / 0\n")
    editor.nvim.command("edit shop.py")
    return editor


def link(editor):
    editor.run("open")
    editor.keys("<Esc><C-w>h")
    path = editor.until(lambda: editor.nvim.eval("$LANGSTAGE_SOCKET"))
    editor.until(Path(path).parent.exists)
    return path


def approve_the_check(editor):
    editor.release()
    editor.settles("check needs your decision")
    editor.run("approve")
    editor.settles("● Report")


@pytest.mark.oldest
def test_a_guided_review_is_watched_steered_and_approved(editor):
    file_window = editor.nvim.current.window
    editor.run("workflow")
    editor.pick("Review Local Changes")
    editor.pick("no")
    editor.answer("")
    editor.pick("Standard")
    editor.sees("study (running)")
    assert editor.nvim.current.window == file_window
    editor.until(lambda: "terminal connected" in editor.statusline())
    assert "terminal" in [window.buffer.options["buftype"] for window in editor.nvim.windows]

    editor.run("send mind the pennies")
    approve_the_check(editor)
    assert editor.chat().count("● Report\nI saw ['total / 0', 'pennies']") == 1
    assert "Next:" not in editor.chat()
    (finding,) = editor.until(lambda: editor.lua("return vim.diagnostic.get(0)"))
    assert (finding["lnum"], finding["message"]) == (1, "Divides by zero.")
    editor.run("findings")
    assert [item["lnum"] for item in editor.nvim.call("getqflist")] == [2]


def test_a_run_typed_in_a_terminal_loses_no_question(editor):
    link(editor)
    editor.run("close")
    editor.nvim.command(
        f"split | terminal {sys.executable} -m langstage_lsp run code-review --fast"
    )
    editor.release()
    editor.hears("Decision needed (:LangStage switch)")
    editor.run("switch")
    editor.pick("[waiting] [terminal]")
    approve_the_check(editor)
    assert editor.chat().count("I saw ['total / 0']") == 1
    editor.run("retry")
    editor.hears("cannot go back")


def test_a_selection_is_offered_as_the_ticket(editor):
    editor.keys("oSHOP-7 text; $(touch owned)<Esc>V<Plug>(langstage-workflow)")
    editor.pick("Review Ticket")
    editor.answer(editor.question()["default"])
    editor.pick("Fast")
    approve_the_check(editor)
    assert "I saw ['SHOP-7 text']" in editor.chat()
    assert not (editor.root / "owned").exists()
    assert editor.nvim.call("getcompletion", "LangStage run pr", "cmdline") == ["pr-review"]


def test_raw_arguments_and_the_link(editor):
    editor.run("run code-review --fast")
    editor.sees("study (running)")
    editor.run("disconnect")
    editor.until(lambda: "connected" not in editor.statusline())
    editor.run("connect")
    editor.until(lambda: "terminal connected" in editor.statusline())
    approve_the_check(editor)


def test_another_programs_question_is_a_form(editor):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.settimeout(60)
        listener.bind(link(editor))
        listener.listen()
        peer = listener.accept()[0]
    peer.settimeout(60)
    question = {"id": "go", "kind": "single_choice", "options": ["ship", "wait"], "required": True}
    lines = [
        {"type": "hello", "version": 1, "run": {"id": "1", "name": "Deploy", "command": "deploy"}},
        {"type": "ui_request", "version": 1, "id": 1, "kind": "ask", "questions": [question]},
    ]
    with peer, peer.makefile() as received:
        peer.sendall("".join(json.dumps(line) + "\n" for line in lines).encode())
        editor.hears("A terminal run began")
        editor.run("switch")
        editor.pick("Deploy")
        editor.settles("( ) ship")
        assert "agent.py" not in editor.bar("chat")
        editor.go_to("( ) ship")
        editor.keys("<CR>gs")
        response = next(m for m in map(json.loads, received) if m["type"] == "ui_response")
    assert (response["action"], response["answers"]) == ("submit", {"go": "ship"})
