from tests.tools.editor import actions, edit, read, result, script, span, write


def test_files_in_state_are_not_compared_with_the_disk(editor_for):
    editor = editor_for("deep_coder.py:in_state")
    (editor.workspace / "a.txt").write_text("on disk\n")
    turn = editor.do(write("a.txt", "one\ntwo\n"), edit("/a.txt", "two", "2"), read("/a.txt"))
    assert actions(turn)[0]["diff"] == "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,2 @@\n+one\n+two\n"
    assert actions(editor.answer("approve"))[0]["diff"].endswith(" one\n-two\n+2\n")
    assert "II" in result(editor.answer({"type": "edit", "text": "one\nII\n"}))
    assert (editor.workspace / "a.txt").read_text() == "on disk\n"
    assert "diff" not in actions(editor.do(edit("/a.txt", "absent", "x")))[0]
    assert editor.answer({"type": "edit", "text": "x"}).reason == "badDecision"


def test_a_subagents_diff_is_against_its_own_state(editor_for):
    editor = editor_for("deep_coder.py:in_state")
    job = script(write("/b.txt", "inner\n"), edit("/b.txt", "inner", "changed"))
    editor.do(("task", {"subagent_type": "general-purpose", "description": job}))
    assert actions(editor.answer("approve"))[0]["diff"].endswith("-inner\n+changed\n")


def test_each_route_is_compared_with_what_it_changes(editor_for):
    editor = editor_for("deep_coder.py:mixed")
    (editor.workspace / "data").mkdir()
    (editor.workspace / "data/a.txt").write_bytes(b"one\r\ntwo\r\n")
    editor.open("data/a.txt", "unsaved\n")
    disk, store = actions(editor.do([edit("/disk/a.txt", "two", "2"), write("/store/a", "a")]))
    assert disk["diff"].endswith("-one\r\n-two\r\n+one\n+2\n")
    assert "diff" not in store and "rule" not in store
    editor.answer("approve")
    assert (editor.workspace / "data/a.txt").read_bytes() == b"one\n2\n"


def test_the_backend_shares_the_tools_behaviour(editor_for):
    editor = editor_for("deep_coder.py:editor")
    (editor.workspace / "a.txt").write_text("saved\n")
    (editor.workspace / ".env").write_text("KEY=unsaved\n")
    editor.open("a.txt", "unsaved\n")
    for path in ("a.txt", "/a.txt", str(editor.workspace / "a.txt")):
        assert "unsaved" in result(editor.do(read(path)))
    assert result(editor.do(("grep", {"pattern": "unsaved"}))) == "/a.txt"
    assert "/a.txt" in result(editor.do(("glob", {"pattern": "**/*.txt"})))
    assert "/.env" not in result(editor.do(("ls", {"path": "/"})))
    assert "outside" in result(editor.do(write(str(editor.workspace.parent / "x"), "")), "error")
    turn = editor.do(edit("a.txt", "unsaved", "new"), read(".env"), ("execute", {"command": "pwd"}))
    assert "-unsaved\n+new\n" in actions(turn)[0]["diff"]
    assert "+mine" in result(editor.answer({"type": "edit", "text": "mine\n"}))
    assert editor.text("a.txt") == "mine\n"
    assert "rejected" in result(editor.answer("reject"), "error")
    assert str(editor.workspace) in result(editor.answer("approve"))


def test_the_backend_behind_interrupt_on_asks_once(editor_for):
    editor = editor_for("deep_coder.py:editor_gated")
    editor.open("a.txt", "one\n")
    turn = editor.do(edit("a.txt", "one", "1"), write("a.txt", "x"))
    assert "-one\n+1\n" in actions(turn)[0]["diff"]
    assert editor.answer("approve").actions == ["write_file"]
    editor.type("a.txt", span(0, 0, 0, 0), "typed ")
    assert "changed after" in result(editor.answer("approve"), "error")
    assert editor.text("a.txt") == "typed 1\n"
