"""The server as the dialler, with another program at the socket."""

import asyncio
import json
import os
import random
import stat
import sys
from pathlib import Path

import pytest

from langstage_lsp.runs import address
from tests.runs.peer import DECISION, Program, fuzzed
from tests.support.waiting import until

APPROVE = {"type": "respond", "value": {"decision": "approve"}}
EXAMPLE = Path(__file__).parents[2] / "examples" / "ask_in_editor.py"


@pytest.fixture
def program(editor, sock):
    program = Program(sock)
    yield program
    program.listener.close()


def test_a_run_is_a_conversation_with_forms_steering_and_findings(editor, program, workspace):
    peer = program.accept()
    editor.link("connected")
    id = editor.run("running")
    watch = editor.watch(id)
    peer.send("run_start")
    peer.send("status", text="Reading")
    peer.send("reasoning", text="Hmm.")
    blocks = [{"language": "text", "value": "git push"}]
    peer.ask(1, kind="from the future", title="Push?", markdown="*Risky*", codeBlocks=blocks)
    (asked,) = watch.wait_for("interrupt").of("interrupt")
    assert asked["allowed_decisions"] == ["respond", "reject"]
    assert asked["form"] == {
        "questions": [DECISION],
        "title": "Push?",
        "markdown": "*Risky*",
        "codeBlocks": blocks,
    }
    assert editor.answer(id, asked, "approve").wait().reason == "verbNotAllowed"
    assert (
        editor.answer(id, asked, {"type": "respond", "message": "eh"}).wait().reason
        == "badDecision"
    )
    assert editor.send("hello", id).reason == "unsupported"
    assert editor.request("langstage/deleteConversation", {"conversationId": id}).reason == "busy"

    first = editor.answer(id, asked, {"type": "respond", "message": "approve"})
    response = peer.expect("ui_response")
    assert isinstance(response.pop("generation"), int)
    assert response == {
        "type": "ui_response",
        "version": 1,
        "id": 1,
        "action": "submit",
        "answers": {"decision": "approve"},
    }
    assert editor.answer(id, asked, APPROVE).wait().reason == "nothingPending"
    editor.request("langstage/steer", {"conversationId": id, "content": "also the docs"})
    assert peer.expect("steer") == {"type": "steer", "text": "also the docs"}
    peer.send("ui_resolved", id=1)
    peer.ask(2)
    assert first.wait().outcome == "interrupted"
    second = editor.answer(id, first.of("interrupt")[0], "reject")
    assert peer.expect("ui_response")["action"] == "cancel"

    finding = {"path": "a.py", "line": 4, "severity": "info", "message": "Odd."}
    peer.send("report", text="So ")
    peer.send("report", text="far.")
    peer.send("result", text=(result := f"Done.\n```json\n{json.dumps([finding])}\n```"))
    peer.send("run_end")
    assert second.wait().outcome == "complete"
    assert watch.wait_for("turn_end", 3).messages == ["So far.", result]
    assert (watch.reasoning, watch.of("report")[0]["content"]) == ("Hmm.", result)
    (published,) = editor.told("textDocument/publishDiagnostics")
    assert published["uri"] == (workspace / "a.py").as_uri()
    assert [(d["range"]["start"]["line"], d["severity"]) for d in published["diagnostics"]] == [
        (3, 3)
    ]

    program.close()
    peer.close()
    editor.link("waiting")
    again = Program(program.path).accept()
    assert editor.run("running") != id
    again.send("result", text="All is well.")
    until(lambda: editor.told("textDocument/publishDiagnostics")[-1]["diagnostics"] == [])
    editor.request("langstage/deleteConversation", {"conversationId": id})
    assert watch.wait().outcome == "complete" and len(editor.runs()) == 1


def test_closing_the_view_loses_no_question(editor, program):
    peer = program.accept()
    for number in (1, 2, 3):
        peer.ask(number, title=str(number))
    watch = editor.watch(id := editor.run("paused")).wait_for("turn_end", 3)
    editor.notify("$/cancelRequest", {"id": watch.request_id})
    peer.expect("ui_unavailable")
    peer.send("ui_resolved", id=2)
    frames = editor.watch(id).wait_for("turn_end", 4).frames
    peer.expect("ui_available")
    assert [frame["type"] for frame in frames[-4:-2]] == ["turn_start", "interrupt"]
    assert [frame["form"]["title"] for frame in frames[-3:-1]] == ["1", "3"]
    editor.cancel(id)
    responses = [peer.expect("ui_response") for _ in range(2)]
    assert [(one["id"], one["action"]) for one in responses] == [(1, "cancel"), (3, "cancel")]


def test_an_answer_for_an_old_connection_is_dropped(editor, program):
    peer = program.accept()
    peer.ask(1)
    editor.answer(*editor.question(), "reject")
    old_generation = peer.expect("ui_response")["generation"]
    peer.ask(2)
    id, old = editor.question()
    peer.close()
    peer = program.accept()
    peer.ask(2)
    same, new = editor.question()
    assert editor.answer(id, old, APPROVE).wait().reason == "nothingPending"
    editor.answer(same, new, "reject")
    response = peer.expect("ui_response")
    assert same == id and response["action"] == "cancel"
    assert response["generation"] > old_generation


def test_a_timeout_never_approves(editor, program):
    peer = program.accept()
    peer.ask(1, questions=[DECISION | {"default": "approve"}], timeoutMs=50)
    assert peer.expect("ui_response")["action"] == "cancel"
    id = editor.run("running")
    late = editor.answer(id, editor.transcript(id).of("interrupt")[0], APPROVE)
    assert late.wait().reason == "nothingPending"


def test_disconnect_holds_until_connect(open_editor, sock):
    program = Program(sock)
    editor = open_editor(socket=str(sock), autoConnect=False)
    assert editor.link("off")["socket"] == str(sock)
    editor.request("langstage/connect", {})
    peer = program.accept()
    peer.ask(1)
    id, asked = editor.question()
    editor.request("langstage/disconnect", {})
    assert "ui_response" not in [message["type"] for message in peer.rest()]
    assert editor.answer(id, asked, APPROVE).wait().reason == "nothingPending"
    settings = {"socket": str(sock), "autoConnect": False, "model": ""}
    editor.notify("workspace/didChangeConfiguration", {"settings": {"langstage": settings}})
    assert editor.run("idle") == id and editor.link("off")
    settings = {"socket": str(moved := sock.parent / "new" / "other.sock")}
    editor.notify("workspace/didChangeConfiguration", {"settings": {"langstage": settings}})
    assert editor.link("waiting")["socket"] == str(moved)
    until(moved.parent.exists)
    Program(moved).accept()


def test_another_version_is_refused_with_one_message(editor, program):
    peer = program.accept(version=2)
    assert [message["type"] for message in peer.rest()] == ["hello_ack"]
    assert editor.runs() == []
    (shown,) = editor.told("window/showMessage")
    assert "version 2" in shown["message"]


def test_the_default_socket_is_private_and_outside_the_workspace(launch, workspace, sock):
    deep = workspace / ("long" * 40)
    deep.mkdir()
    host = launch(root=deep, env={"XDG_RUNTIME_DIR": str(sock.parent)})
    (link,) = until(lambda: [n for n in host.notifications if n["method"] == "langstage/link"])
    path = Path(link["params"]["socket"])
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700 and workspace not in path.parents
    Program(path).accept()


def test_a_folder_that_others_can_enter_is_not_used(sock, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(sock.parent))
    monkeypatch.setattr("tempfile.tempdir", str(sock.parent))
    usual = Path(address.fresh_path()).parent
    usual.chmod(0o777)
    assert Path(address.fresh_path()).parent != usual


def test_another_users_socket_is_not_dialled(sock, monkeypatch):
    program, someone_else = Program(sock), os.getuid() + 1
    monkeypatch.setattr(os, "getuid", lambda: someone_else)
    with pytest.raises(address.Unusable, match="another user"):
        asyncio.run(address.dial(str(sock)))
    program.close()


def test_malformed_and_oversized_lines_never_reach_the_client(editor, program):
    peer = program.accept()
    watch = editor.watch(editor.run("running"))
    for line in (b"BAD", b"[1]", b"\xff\xfe", b"[" * 100_000, b'{"type": {}}', b"9" * 5000):
        peer.write(line + b"\n")
    peer.send("status", text="BAD" * 3 * 2**20)
    peer.send("status", text=["BAD"])
    peer.send("frames", frames=[{"type": "status", "content": "BAD"}])
    for wrong in [
        {"version": 2},
        {"id": True},
        {"questions": "BAD"},
        {"questions": [DECISION, DECISION]},
        {"questions": [DECISION | {"options": []}]},
        {"questions": [DECISION | {"kind": "BAD"}]},
        {"questions": [DECISION | {"default": float("nan")}]},
        {"codeBlocks": [{"value": 3}]},
        {"timeoutMs": -1},
        {"timeoutMs": 10**400},
    ]:
        peer.ask(**{"id": 1} | wrong)
    peer.write(b'\xef\xbb\xbf{"type": "status", "text": "good \\ud800"}\r\n')
    assert watch.wait_for("status").frames[1:] == [{"type": "status", "content": "good \\ud800"}]


def test_fuzzed_lines_crash_nothing(editor, program):
    peer = program.accept()
    valid = [
        {"type": "hello", "version": 1, "run": {"id": "r", "name": "n"}},
        {"type": "ui_request", "version": 1, "id": 1, "kind": "k", "questions": [DECISION]},
        {"type": "ui_request", "version": 1, "id": 2, "kind": "k", "questions": [], "timeoutMs": 1},
        {"type": "ui_resolved", "id": 1},
        {"type": "result", "text": '```\n[{"path": "a", "line": 1, "message": "m"}]\n```'},
        *({"type": type, "text": "t"} for type in ("status", "reasoning", "report")),
        *({"type": type} for type in ("run_start", "run_end")),
    ]
    peer.write(b"".join(fuzzed(valid, random.Random(7), 5000)))
    peer.send("run_end")
    peer.send("status", text="still here")
    watch = editor.watch(editor.runs()[0]["id"])
    until(lambda: {"type": "status", "content": "still here"} in watch.frames)
    edges = [frame["type"] for frame in watch.frames if frame["type"].startswith("turn_")]
    assert edges == ["turn_start", "turn_end"] * (len(edges) // 2) + ["turn_start"]
    assert len(watch.of("interrupt")) > 50 and "Traceback" not in editor.stderr


def test_the_example_asks_in_the_editor(editor, start, sock):
    example = start(argv=[sys.executable, str(EXAMPLE)], LANGSTAGE_SOCKET=sock)
    decided = editor.answer(*editor.question(), {"type": "respond", "message": "production"})
    assert decided.wait().outcome == "complete" and "production" in decided.text
    assert (example.end().code, example.out, sock.exists()) == (0, "production\n", False)
