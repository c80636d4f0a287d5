import pytest

from tests.tools.editor import actions, edit, read, result, run, script, span, write


def test_an_unsaved_buffer_is_read_amended_and_changed(editor):
    (editor.workspace / "a.txt").write_text("saved\n")
    editor.open("a.txt", "one\ntwo\nthree\n")
    turn = editor.do(read("a.txt"), edit("a.txt", "two", "2"))
    assert result(turn) == "1\tone\n2\ttwo\n3\tthree"
    (action,) = actions(turn)
    assert action["diff"] == "--- a/a.txt\n+++ b/a.txt\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
    params = {"conversationId": editor.conversation, "interruptId": turn.of("interrupt")[0]["id"]}
    assert editor.request("langstage/proposal", {**params, "action": 0}).result == {
        "path": "a.txt",
        "before": "one\ntwo\nthree\n",
        "after": "one\n2\nthree\n",
    }
    assert editor.request("langstage/proposal", {**params, "action": 1}).reason == "nothingPending"
    assert "+II" in result(editor.answer({"type": "edit", "text": "one\nII\nthree\nfour"}))
    assert editor.text("a.txt") == "one\nII\nthree\nfour"
    assert (editor.workspace / "a.txt").read_text() == "saved\n"


def test_rejecting_touches_nothing(editor):
    editor.open("a.txt", "one\n")
    editor.do([edit("a.txt", "one", "1"), write("new/b.txt", "b"), run("touch ran")])
    turn = editor.answer({"type": "reject", "message": "not now"})
    assert [status for _, status in turn.tools] == ["error"] * 3
    assert "not now" in result(turn, "error")
    assert not editor.asked
    assert not any((editor.workspace / name).exists() for name in ("new", "ran"))


@pytest.mark.parametrize("call", [edit("a.txt", "two", "2"), write("a.txt", "all new\n")])
def test_typing_after_the_diff_makes_the_edit_stale(editor, call):
    editor.open("a.txt", "one\ntwo\n")
    editor.do(call)
    editor.type("a.txt", span(0, 0, 0, 0), "typed ")
    assert "changed after" in result(editor.answer("approve"), "error")
    assert editor.text("a.txt") == "typed one\ntwo\n"


def test_a_file_that_appears_meanwhile_is_not_overwritten(editor):
    assert actions(editor.do(write("b.txt", "agent")))[0]["diff"].startswith("--- /dev/null\n")
    (editor.workspace / "b.txt").write_text("user")
    assert "changed after" in result(editor.answer("approve"), "error")


def test_the_base_is_stored_with_the_pause(launch, workspace):
    (workspace / "a.txt").write_text("one\n")
    (workspace / "b.txt").write_text("one\n")
    host = launch("coder.py:graph")
    host.send(script([write("a.txt", "new\n"), write("b.txt", "new\n")]))
    host.restart()
    (workspace / "a.txt").write_text("mine\n")
    assert sorted(status for _, status in host.decide("approve").tools) == ["error", "success"]
    assert [(workspace / name).read_text() for name in ("a.txt", "b.txt")] == ["mine\n", "new\n"]
    assert "No editor" in result(host.send(script(("get_diagnostics", {}))), "error")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_emoji_before_the_edit(editor_for, encoding):
    editor = editor_for(encoding=encoding)
    editor.open("a.txt", "\f\u2028é😀\r\n😀 é x = 1")
    before_x = {"utf-8": 8, "utf-16": 5, "utf-32": 4}[encoding]
    editor.type("a.txt", span(1, before_x, 1, before_x + 1), "y")
    editor.do(edit("a.txt", "y = 1", "y = 2\nz = 3"))
    result(editor.answer("approve"))
    assert editor.text("a.txt") == "\f\u2028é😀\r\n😀 é y = 2\r\nz = 3"
    editor.answers["langstage/editorLocations"] = {"locations": []}
    editor.do(("find_definition", {"file_path": "a.txt", "line": 2, "symbol": "y"}))
    assert editor.asked[-1]["params"]["position"] == {"line": 1, "character": before_x}


def test_closed_and_new_files_go_through_the_editor(editor):
    (editor.workspace / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    editor.do([edit(str(editor.workspace / "a.txt"), "one\ntwo", "1\n2"), write("b.txt", "b\n")])
    editor.answer("approve")
    assert [editor.text("a.txt"), editor.text("b.txt")] == ["1\r\n2\r\n", "b\n"]


def test_an_edit_that_the_editor_refuses_is_not_made_on_disk(editor):
    (editor.workspace / "a.txt").write_text("one\n")
    editor.answers["workspace/applyEdit"] = {"applied": False, "failureReason": "Read-only."}
    editor.do(edit("a.txt", "one", "1"))
    assert "Read-only." in result(editor.answer("approve"), "error")
    assert (editor.workspace / "a.txt").read_text() == "one\n"


@pytest.mark.parametrize(
    ("before", "call", "decision", "after"),
    [
        (
            b"\xef\xbb\xbfa\r\nb\r\n",
            edit("f", "a\nb", "c\nd"),
            "approve",
            b"\xef\xbb\xbfc\r\nd\r\n",
        ),
        (b"a\r\nb\r\n", write("f", "c\nd\n"), "approve", b"c\r\nd\r\n"),
        (b"a\r\nb\nc\r\nd\r\n", edit("f", "d", "e\nf"), "approve", b"a\r\nb\nc\r\ne\r\nf\r\n"),
        (b"a\na\n", edit("f", "a", r"\1", replace_all=True), "approve", b"\\1\n\\1\n"),
        (b"a\r\na\r\nb", edit("f", "b", "c"), {"type": "edit", "text": "a\nx\nb"}, b"a\r\nx\r\nb"),
        (b"a\n", write("f", "b\n"), {"type": "edit", "text": ""}, b""),
    ],
)
def test_with_no_apply_edit_the_disk_changes(editor_for, before, call, decision, after):
    editor = editor_for(applies=False)
    path = editor.workspace / "f"
    path.write_bytes(before)
    path.chmod(0o750)
    editor.do(call)
    result(editor.answer(decision))
    assert (path.read_bytes(), path.stat().st_mode & 0o777, editor.asked) == (after, 0o750, [])


def test_a_50_mb_file(editor_for):
    editor = editor_for(applies=False)
    path = editor.workspace / "big.txt"
    path.write_text(("x" * 99 + "\n") * 2**19 + "needle\n")
    turn = editor.do(read("big.txt"), edit("big.txt", "needle", "thread"))
    assert "truncated" in result(turn) and len(result(turn)) < 31_000
    assert actions(turn)[0]["diff"].endswith("-needle\n+thread\n")
    assert editor.answer({"type": "edit", "text": "x"}).reason == "tooLarge"
    result(editor.answer("approve"))
    assert path.read_text().endswith("x\nthread\n")


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (edit("a.txt", "three", "3"), "not found"),
        (edit("a.txt", "o", "0"), "2 times"),
        (edit("a.txt", "", "0"), "empty"),
        (edit("none.txt", "a", "b"), "no file"),
        (write(".", "b"), "folder"),
        (read("a.txt", offset=9), "past the end"),
        (read("a.bin"), "binary"),
        (edit("a.bin", "a", "b"), "binary"),
        (write("a.bin", "b"), "binary"),
        (edit("latin.txt", "caf", "b"), "not UTF-8"),
        (read("a\0b"), "not a valid path"),
    ],
)
def test_a_call_that_cannot_work_fails_without_asking(editor, call, why):
    (editor.workspace / "a.txt").write_text("one\ntwo\n")
    (editor.workspace / "a.bin").write_bytes(b"a\0b")
    (editor.workspace / "latin.txt").write_bytes(b"caf\xe9")
    assert why in result(editor.do(call), "error")


def test_edits_of_one_file_that_are_approved_together_all_apply(editor):
    editor.open("a.txt", "one\ntwo\nthree\n")
    editor.do([edit("a.txt", "one", "1"), edit("a.txt", "two", "2"), edit("a.txt", "three", "3")])
    editor.answer("approve")
    assert editor.text("a.txt") == "1\n2\n3\n"


def test_of_a_write_and_an_edit_approved_together_one_is_made_as_it_was_shown(editor_for):
    editor = editor_for("coder.py:in_order")
    calls = [write("a.txt", "zero\ntwo\n"), edit("a.txt", "two", "2")]
    for step, after in [(calls, "zero\ntwo\n"), (calls[::-1], "one\n2\n")]:
        editor.open("a.txt", "one\ntwo\n")
        editor.do(step)
        assert "stale" in result(editor.answer("approve"), "error")
        assert editor.text("a.txt") == after


def test_an_edit_replaces_no_more_than_its_diff_showed(editor_for):
    editor = editor_for("coder.py:in_order")
    editor.open("a.txt", "one\ntwo\n")
    editor.do([edit("a.txt", "one", "two"), edit("a.txt", "two", "2", replace_all=True)])
    assert "stale" in result(editor.answer("approve"), "error")
    assert editor.text("a.txt") == "two\ntwo\n"


def test_an_edit_that_waits_for_another_is_shown_against_the_new_text(editor):
    editor.open("a.txt", "one\ntwo\n")
    first, _ = editor.do([edit("a.txt", "one", "1"), edit("a.txt", "two", "2")]).of("interrupt")
    turn = editor.decide("approve", conversation=editor.conversation, interrupt_id=first["id"])
    assert {" 1", " 2"} & set(actions(turn)[0]["diff"].splitlines())
    editor.answer("approve")
    assert editor.text("a.txt") == "1\n2\n"


@pytest.mark.parametrize("agent", ["gated", "gated_per_call"])
def test_the_agents_own_gate_asks_once_with_a_true_diff(editor_for, agent):
    editor = editor_for(f"coder.py:{agent}")
    editor.open("a.txt", "one\n")
    turn = editor.do(edit("a.txt", "one", "1"), write("a.txt", "x"), run("echo hi"), read(".env"))
    assert "-one\n+1\n" in actions(turn)[0]["diff"]
    assert editor.answer({"type": "edit", "text": "I\n"}).actions == ["write_file"]
    editor.type("a.txt", span(0, 0, 0, 0), "typed ")
    assert "changed after" in result(editor.answer("approve"), "error")
    assert "hi" in result(editor.answer("approve"))
    assert editor.answer("reject").outcome == "complete"
    assert editor.text("a.txt") == "typed I\n"


def test_calls_that_share_a_node_each_get_their_own_answer_once(editor_for):
    editor = editor_for("coder.py:one_node")
    turn = editor.do([run(f"echo {word} >> log; echo {word}") for word in ("a", "b", "c")])
    for _ in range(3):
        (action,) = actions(turn)
        turn = editor.answer("reject" if "echo b" in action["args"]["command"] else "approve")
    assert [end["result"][0] for end in turn.of("tool_end")] == ["a", "E", "c"]
    assert sorted((editor.workspace / "log").read_text().split()) == ["a", "c"]


@pytest.mark.parametrize(
    ("call", "decision"),
    [
        (write("a.txt", "1\nb\nc\n4\n"), "approve"),
        (edit("a.txt", "a\nb\nc\nd", "1\nb\nc\n4"), "approve"),
        (edit("a.txt", "d", "D"), {"type": "edit", "text": "1\nb\nc\n4\n"}),
    ],
)
def test_mixed_line_endings_stay_on_the_lines_that_do_not_change(editor, call, decision):
    editor.open("a.txt", "a\nb\r\nc\nd\n")
    editor.do(call)
    editor.answer(decision)
    assert editor.text("a.txt") == "1\nb\r\nc\n4\n"
