"""Paths, private files, commands and capabilities."""

import subprocess

import psutil
import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from langstage_lsp.tools import editor_tools
from tests.support.waiting import alive, until
from tests.tools.editor import actions, edit, read, result, run, script, span, write


def test_no_path_leaves_the_workspace(editor, tmp_path):
    (tmp_path / "outside.txt").write_text("hidden\n")
    (editor.workspace / "folder").symlink_to(tmp_path)
    (editor.workspace / "file").symlink_to(tmp_path / "outside.txt")
    (editor.workspace / "dangling").symlink_to(tmp_path / "new.txt")
    sibling = f"{editor.workspace}2/a"
    for path in ("../x", str(tmp_path / "outside.txt"), "folder/a", "file", "dangling", sibling):
        looking = [("list_files", {"path": path}), ("search_files", {"pattern": "h", "path": path})]
        calls = [read(path), write(path, "x"), edit(path, "h", "x"), run("ls", cwd=path), *looking]
        ends = editor.do(calls).of("tool_end")
        assert ["outside the workspace" in end["result"] for end in ends] == [True] * 6


def test_a_link_that_moves_after_the_diff_is_refused(editor):
    for name in ("a", "b"):
        (editor.workspace / name).write_text("same\n")
    (link := editor.workspace / "link").symlink_to("a")
    editor.do(write("link", "new\n"))
    link.unlink()
    link.symlink_to("b")
    assert "changed after" in result(editor.answer("approve"), "error")


@pytest.mark.parametrize(
    "name", [".env", "a/.env.local", "out/x", "a/x.log", ".git/config", "link"]
)
def test_reading_a_private_file_asks(editor, name):
    for folder in ("a", "out", ".git"):
        (editor.workspace / folder).mkdir()
    (editor.workspace / ".gitignore").write_text("out/\n")
    (editor.workspace / "a/.gitignore").write_bytes(b"*.log\r\n")
    (editor.workspace / "link").symlink_to("out/y")
    (editor.workspace / name).write_text("hidden\n")
    (action,) = actions(editor.do(read(name), read(name)))
    assert "rule" not in action
    assert "hidden" not in result(editor.answer("reject"), "error")
    assert "hidden" in result(editor.answer("approve"))


def test_a_failing_edit_tells_nothing_of_a_private_file_unasked(editor):
    (editor.workspace / ".env").write_text("KEY=1\n")
    assert editor.do(edit(".env", "KEY=2", "")).actions == ["edit_file"]


def test_what_the_editor_knows_reaches_the_model_without_private_text(editor):
    (editor.workspace / "a.py").write_text("import os\nos.nope\n")
    (editor.workspace / ".env").write_text("hidden\n")
    a, env, place = editor.uri("a.py"), editor.uri(".env"), span(1, 3, 1, 7)
    problem = {"range": place, "message": "No such name", "severity": 2, "source": "lint"}
    files = [(a, problem), (env, {**problem, "message": "hidden"})]
    places = [{"uri": a, "range": place}, {"uri": env, "range": span(0, 0, 0, 1)}]
    editor.answers = {
        "langstage/editorDiagnostics": {
            "files": [{"uri": u, "diagnostics": [d]} for u, d in files]
        },
        "langstage/editorLocations": {"locations": places},
    }
    assert result(editor.do(("get_diagnostics", {}))) == "a.py:2:4: warning: No such name (lint)"
    asking = ("find_references", {"file_path": "a.py", "line": 1, "symbol": "os"})
    assert result(editor.do(asking)) == "a.py:2: os.nope\n.env:1"
    for uri, shown in [(a, True), (env, False)]:
        selection = {"uri": uri, "range": place, "text": "nope"}
        state = {"openFiles": [a], "activeFile": a, "selection": selection}
        editor.answers["langstage/editorState"] = state
        told = result(editor.do(("get_editor_state", {})))
        assert "a.py (active)" in told and ("nope" in told) == shown


def command(editor, line, status="success", **args):
    assert editor.do(run(line, **args)).actions == ["run_command"]
    return result(editor.answer("approve"), status)


def has_ended(pid_file):
    try:
        return not alive(psutil.Process(int(pid_file.read_text())))
    except psutil.NoSuchProcess:
        return True


def test_a_command_reports_its_output_and_what_is_unsaved(editor):
    (editor.workspace / "sub").mkdir()
    told = command(editor, 'cat; basename "$PWD"; echo bad >&2; exit 3', cwd="sub")
    assert told == "sub\nbad\n[Exit code 3]"
    editor.open("a.txt", "unsaved")
    told = command(editor, "seq 1000000")
    assert told.startswith("1\n2\n") and "\n1000000\n" in told and len(told) < 31_000
    assert "truncated" in told and "unsaved changes: a.txt" in told


def test_the_user_can_change_a_command(editor):
    editor.do(run("touch theirs"))
    mine = {"name": "run_command", "args": {"command": "touch mine"}}
    assert "touch mine" in result(editor.answer({"type": "edit", "edited_action": mine}))
    assert [(editor.workspace / name).exists() for name in ("mine", "theirs")] == [True, False]


def test_a_timeout_ends_all_that_a_command_started(editor):
    told = command(editor, "(sleep 600 & echo $! > pid); sleep 600", "error", timeout=5)
    assert "timed out" in told
    until(lambda: has_ended(editor.workspace / "pid"))


@pytest.mark.parametrize("how", ["cancel", "crash"])
def test_a_command_ends_with_its_turn_or_its_agent(launch, workspace, how):
    host, pid = launch("coder.py:graph"), workspace / "pid"
    host.send(script(run("echo $PPID > agent; (sleep 600 & echo $! > pid); sleep 600")))
    turn = host.begin_decision("approve")
    until(lambda: pid.exists() and pid.read_text())
    if how == "cancel":
        host.cancel()
    else:
        psutil.Process(int((workspace / "agent").read_text())).kill()
    assert turn.wait().outcome == {"cancel": "cancelled", "crash": "error"}[how]
    until(lambda: has_ended(pid))


def test_capabilities_refuse_the_rest_without_asking(launch, workspace):
    (workspace / "a").write_text("a\n")
    host = launch("coder.py:graph", options={"configurable": {"capabilities": ["read"]}})
    turn = host.send(script(read("a"), write("a", "b"), edit("a", "a", "b"), run("touch b")))
    assert [status for _, status in turn.tools] == ["success", "error", "error", "error"]
    assert "--capabilities" in result(turn, "error")


@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_under_another_host_the_tools_still_ask(tmp_path, monkeypatch, verb):
    monkeypatch.chdir(tmp_path)
    builder = StateGraph(MessagesState).add_node(ToolNode(editor_tools())).add_edge(START, "tools")
    graph, config = builder.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    name, args = write("a", "text")
    message = AIMessage("", tool_calls=[{"id": "1", "name": name, "args": args}])
    assert graph.invoke({"messages": [message]}, config)["__interrupt__"]
    graph.invoke(Command(resume={"decisions": [{"type": verb}]}), config)
    assert (tmp_path / "a").exists() == (verb == "approve")


def test_an_ignored_file_is_private_before_it_is_first_saved(editor):
    subprocess.run(["git", "init", "-q"], cwd=editor.workspace, check=True)
    (editor.workspace / ".gitignore").write_text("keys.json\n")
    editor.open("keys.json", "needle\n")
    editor.open("new.json", "needle\n")
    assert result(editor.do(("search_files", {"pattern": "needle"}))) == "new.json:1: needle"
    assert editor.do(read("keys.json")).outcome == "interrupted"
