"""Our own runs at the socket: with our server as the editor, and with a plain one."""

import json
import random
import stat
import threading

import pytest

from tests.runs.conftest import Editor
from tests.runs.peer import Program, dial, fuzzed
from tests.support.waiting import until

FALLBACK = "asked in the terminal"


def test_a_review_in_a_terminal_is_watched_steered_and_approved(
    editor, review, sock, logged, repo, release
):
    run = review("held_then_gated", terminal=True, LANGSTAGE_SOCKET=sock)
    editor.run("running")
    release()
    id, asked = editor.question()
    assert stat.S_IMODE(sock.stat().st_mode) == 0o600
    (action,) = asked["action_requests"]
    assert (action["action"], action["args"]) == ("check", {"target": "tests"})
    assert action["allowed_decisions"] == ["approve", "edit", "reject"]
    watch = editor.watch(id)
    editor.request("langstage/steer", {"conversationId": id, "content": "Mind the tax."})
    refused = editor.answer(id, asked, {"type": "respond", "message": "no"}).wait()
    assert (refused.reason, refused.frames) == ("verbNotAllowed", [])
    edit = {"type": "edit", "edited_action": {"name": "check", "args": {"target": "lint"}}}
    assert editor.answer(id, asked, edit).wait().outcome == "complete"

    assert (run.end().code, logged("ran"), sock.exists()) == (0, ["lint"], False)
    assert "Mind the tax." in logged("prompt") and FALLBACK not in run.screen
    assert watch.wait_for("turn_end", 2).outcomes == ["interrupted", "complete"]
    assert watch.tools == [("check", "success")]
    assert watch.of("report")[0]["content"].startswith("Report 3.")
    (published,) = editor.told("textDocument/publishDiagnostics")
    assert published["uri"] == (repo / "shop.py").as_uri()
    (found,) = published["diagnostics"]
    assert (found["range"]["start"]["line"], found["message"]) == (1, "Divides by zero.")


def test_a_proposed_edit_opens_in_the_editor_and_can_be_amended(editor, review, sock, repo):
    run = review("writer", "--fast", "--capabilities=edit", "--approval-socket", sock)
    id, asked = editor.question()
    params = {"conversationId": id, "interruptId": asked["id"], "action": 0}
    before = (repo / "shop.py").read_text()
    proposal = editor.request("langstage/proposal", params).result
    assert proposal == {"path": "shop.py", "before": before, "after": "FIXED\n"}
    editor.answer(id, asked, {"type": "edit", "text": "AMENDED\n"})
    assert (run.end().code, (repo / "shop.py").read_text()) == (0, "AMENDED\n")


def test_a_question_too_large_to_show_can_only_be_rejected(editor, review, sock, logged):
    run = review("huge", "--fast", "--approval-socket", sock)
    run_ending = threading.Thread(target=run.end)  # its card fills the pipe
    run_ending.start()
    id, asked = editor.question()
    assert asked["allowed_decisions"] == ["reject"]
    assert editor.answer(id, asked, "reject").wait().outcome == "complete"
    run_ending.join()
    assert (run.code, logged("ran")) == (0, [])


def test_the_editor_steers_every_later_part(editor, review, sock, logged, repo, release):
    (repo / "more.py").write_text("x = 1\n" * 200)
    run = review("held", "--fast", "--part-size=1000", "--approval-socket", sock)
    until(lambda: logged("waiting"))
    id = editor.run("running")
    editor.request("langstage/steer", {"conversationId": id, "content": "Be brief."})
    release()
    assert run.end().code == 0 and "Be brief." in logged("prompt")[-1]


def test_the_editor_cancels_a_turn_or_a_pause(editor, review, sock, logged):
    run = review("held", "--approval-socket", sock)
    until(lambda: logged("waiting"))
    editor.cancel(id := editor.run("running"))
    assert run.end().code == 130
    assert editor.watch(id).wait_for("turn_end").frames[-1]["outcome"] == "cancelled"
    run = review("gated", "--approval-socket", sock)
    editor.cancel(editor.run("paused"))
    assert (run.end().code, logged("ran")) == (130, [])
    editor.run("idle")


def test_a_restarted_or_reconnected_editor_gets_the_question(editor, review, sock, logged):
    run = review("gated", "--fast", terminal=True, LANGSTAGE_SOCKET=sock)
    editor.question()
    editor.restart()
    id, asked = editor.question()
    editor.request("langstage/disconnect", {})
    assert editor.answer(id, asked, "approve").wait().reason == "nothingPending"
    editor.request("langstage/connect", {})
    assert editor.question() == (id, asked)
    assert editor.answer(id, asked, "reject").wait().outcome == "complete"
    assert (run.end().code, logged("ran")) == (0, [])


@pytest.mark.parametrize("politely", [True, False])
def test_closing_the_editor_after_approving_leaves_the_run_going(
    editor, review, sock, logged, release, politely
):
    run = review("gated_then_held", "--fast", "--approval-socket", sock)
    editor.answer(*editor.question(), "approve")
    until(lambda: logged("waiting"))
    if politely:
        editor.request("shutdown", None)
    editor.process.stdin.close()
    editor.process.wait()
    release()
    assert run.end().code == 0 and run.out.startswith("Report 1.")


def test_a_killed_run_ends_with_an_error_and_its_socket_is_replaced(editor, review, sock):
    run = review("held", "--approval-socket", sock)
    watch = editor.watch(editor.run("running"))
    run.process.kill()
    assert "lost" in watch.wait_for("turn_end").error and sock.exists()
    run = review("gated", "--fast", "--approval-socket", sock)
    editor.answer(*editor.question(), "approve")
    assert run.end().code == 0


def test_a_repl_is_answered_from_either_side(editor, start, sock, ran):
    repl = start("--repl", "--agent", "approvals.py:graph", terminal=True, LANGSTAGE_SOCKET=sock)
    id = editor.run("idle")
    assert (
        editor.request("langstage/steer", {"conversationId": id, "content": "x"}).reason
        == "notRunning"
    )
    repl.type("web", after=":help")
    _, asked = editor.question()
    repl.type("reject", after="Decide")
    editor.run("idle")
    assert editor.answer(id, asked, "approve").wait().reason == "nothingPending"
    repl.type("db", after="Got:")
    assert editor.answer(*editor.question(), "approve").wait().text == "Got: deployed db"
    repl.type(":quit", after="deployed db")
    assert (repl.end().code, ran()) == (0, ["db"])


def test_a_long_socket_path_works(open_editor, start, tmp_path):
    path = tmp_path / ("long" * 40) / "editor.sock"
    editor = open_editor(socket=str(path))
    run = start("--agent", "asker.py:form", "--message", "go", "--approval-socket", path)
    id, asked = editor.question()
    assert editor.answer(id, asked, {"type": "respond", "value": {}}).wait().reason == "badDecision"
    editor.answer(id, asked, {"type": "respond", "value": {"size": 2}})
    assert json.loads(run.end().out) == {"size": 2, "gift": False}


def test_a_plain_editor_decides_each_action_and_steers(review, sock, logged):
    run = review("twice", "--fast", "--approval-socket", sock, LANGSTAGE_SOCKET=sock.parent / "no")
    peer = dial(sock)
    assert peer.seen[0]["run"]["command"] == "code-review"
    lint, tests = peer.expect("ui_request"), peer.expect("ui_request")
    assert (lint["kind"], lint["questions"][0]["options"]) == ("approval", ["approve", "deny"])
    assert "lint" in json.dumps(lint["codeBlocks"])
    peer.send("ui_unavailable")
    peer.send("steer", text="Mind the tax.")
    peer.answer(lint, decision="perhaps")
    assert peer.expect("ui_request") == lint
    peer.answer(lint, generation=5)
    peer.answer(lint, generation=5, decision="approve")
    peer.answer(tests, generation=4, decision="deny")
    peer.answer(tests, generation=5, decision="approve")
    seen = peer.rest()
    assert (run.end().code, logged("ran"), logged("prompt")[-1]) == (0, ["tests"], "Mind the tax.")
    assert [x["id"] for x in seen if x["type"] == "ui_resolved"] == [lint["id"], tests["id"]]
    assert seen[-2:] == [{"type": "result", "text": run.out.strip()}, {"type": "run_end"}]
    assert {x["type"] for x in seen} == {
        *("hello", "run_start", "status", "ui_request", "ui_resolved"),
        *("report", "result", "run_end"),
    }


def test_a_plain_editor_answers_forms_and_values(start, sock):
    run = start("--agent", "asker.py:form", "--message", "go", "--approval-socket", sock)
    peer = dial(sock)
    peer.answer(peer.expect("ui_request"), size=3, gift=True)
    assert json.loads(peer.expect("result")["text"]) == {"size": 3, "gift": True}
    assert run.end().code == 0
    run = start("--agent", "pauses.py:plain", "--message", "go", "--approval-socket", sock)
    peer = dial(sock)
    peer.answer(peer.expect("ui_request"), answer="marmalade")
    assert "marmalade" in run.end().out


def test_denying_what_cannot_be_rejected_stops_the_run(review, sock, logged):
    run = review("insistent", "--approval-socket", sock)
    peer = dial(sock)
    request = peer.expect("ui_request")
    peer.send("steer", text="Mind the tax.")
    peer.answer(request, "cancel", decision="approve")
    assert (run.end().code, logged("ran")) == (130, [])
    assert "Not delivered: Mind the tax." in run.err


def test_denying_after_the_agent_changed_stops_the_run(review, sock, logged, repo):
    run = review("gated", "--approval-socket", sock)
    peer = dial(sock)
    request = peer.expect("ui_request")
    with (repo / "reviewer.py").open("a") as source:
        source.write("CHANGED = True\n")
    peer.answer(request, decision="deny")
    assert (run.end().code, logged("ran")) == (130, [])


def test_findings_keep_the_editors_spelling_of_a_linked_folder(
    launch, review, repo, tmp_path, sock, release
):
    (link := tmp_path / "link").symlink_to(repo)
    editor = launch(kind=Editor, root=link, options={"socket": str(sock)})
    review("held", "--fast", "--approval-socket", sock)
    editor.run("running")
    release()
    (published,) = until(lambda: editor.told("textDocument/publishDiagnostics"))
    assert published["uri"] == (link / "shop.py").as_uri()


def test_only_the_latest_connection_answers_and_fuzzing_approves_nothing(review, sock, logged):
    run = review("gated", "--fast", "--approval-socket", sock)
    old = dial(sock)
    request = old.expect("ui_request")
    new = dial(sock)
    assert new.expect("ui_request") == request
    old.expect("run_end")
    old.answer(request, decision="approve")
    response = {"type": "ui_response", "version": 1, "id": 99, "generation": 1, "action": "submit"}
    start = {"type": "turn_start", "turn": 2, "decisions": [{"type": "approve"}]}
    valid = [
        response | {"answers": {"decision": "approve"}},
        {"type": "hello_ack", "version": 1},
        {"type": "steer", "text": " "},
        {"type": "frames", "frames": [start | {"interrupt_ids": ["guess"]}]},
    ]
    new.write(b"".join(fuzzed(valid, random.Random(7), 3000)) + b"x" * 9 * 2**20 + b"\n")
    new.answer(request, decision="deny")
    assert (run.end().code, logged("ran")) == (0, []) and "Traceback" not in run.err


def test_yes_does_not_ask_the_editor(review, sock, logged, release):
    run = review("held_then_gated", "--fast", "--yes", "--approval-socket", sock)
    peer = dial(sock)
    peer.expect("run_start")
    release()
    assert "ui_request" not in [message["type"] for message in peer.rest()]
    assert (run.end().code, logged("ran")) == (0, ["tests"])


def test_with_no_editor_it_says_so_once_and_asks_in_the_terminal(start, sock, ran):
    agent = ("--agent", "approvals.py:staged", "--message", "web")
    run = start(*agent, "--approval-socket", sock, terminal=True, TERM="dumb")
    run.type("approve", after="Decide")
    until(lambda: run.screen.count("Decide") == 2)
    run.type("reject", after="Decide")
    assert (run.end().code, ran(), run.screen.count(FALLBACK)) == (0, ["web"], 1)


def test_a_lost_editor_falls_back_on_the_terminal(review, sock, logged, release):
    run = review("held_then_gated", "--fast", terminal=True, LANGSTAGE_SOCKET=sock)
    peer = dial(sock)
    peer.expect("run_start")
    release()
    peer.expect("ui_request")
    peer.close()
    run.type("approve", after="disconnected")
    assert (run.end().code, logged("ran")) == (0, ["tests"])


def test_with_no_terminal_a_lost_editor_means_exit_2(review, sock, logged):
    run = review("gated", "--approval-socket", sock)
    peer = dial(sock)
    peer.expect("ui_request")
    peer.close()
    assert (run.end().code, logged("ran"), run.err.count("disconnected")) == (2, [], 1)


def test_with_no_terminal_another_version_means_exit_2(review, sock, logged):
    run = review("gated", "--approval-socket", sock)
    assert [message["type"] for message in dial(sock, version=2).rest()] == ["hello"]
    assert (run.end().code, logged("ran"), run.err.count("version 2")) == (2, [], 1)


def test_neither_a_live_socket_nor_a_file_is_taken_over(review, sock):
    program = Program(sock)
    before = sock.stat().st_ino
    done = review("gated", "--approval-socket", sock).end()
    assert (done.code, sock.stat().st_ino) == (2, before) and "another run" in done.err
    program.close()
    sock.write_text("precious")
    done = review("gated", "--approval-socket", sock).end()
    assert (done.code, sock.read_text()) == (2, "precious") and "not a socket" in done.err


def test_a_message_ignores_the_terminals_socket(editor, start, sock):
    agent = ("--agent", "approvals.py:graph", "--message", "web")
    assert start(*agent, terminal=True, LANGSTAGE_SOCKET=sock).end().code == 2
    assert editor.runs() == []
