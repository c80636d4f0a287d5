"""Streaming, and what the chat shows."""

import re

import pytest


def closed(editor, text):
    editor.go_to(text)
    return editor.nvim.call("foldclosed", ".") > 0


@pytest.mark.oldest
def test_streaming_leaves_the_typist_alone(editor):
    editor.keys(":LangStage<CR>")
    editor.keys("lines<C-s>")
    editor.sees("line 100 HOLD")
    assert editor.draft() == ""
    editor.keys("my next ")
    editor.release()
    editor.keys("message")
    editor.settles("line 200")
    assert editor.draft() == "my next message"
    assert editor.nvim.call("mode") == "i"
    assert editor.nvim.current.window.handle == editor.window("prompt")
    assert "line 200" in editor.screen()


@pytest.mark.oldest
def test_streaming_disturbs_no_editing(editor):
    editor.run("send lines")
    editor.sees("line 100 HOLD")
    editor.keys("iapple apricot ap<C-n>")
    editor.release()
    editor.settles("line 200")
    assert editor.nvim.call("pumvisible")
    editor.keys("<C-y>!<Esc>")
    assert editor.nvim.current.line == "apple apricot apple!"
    editor.keys("u")
    assert editor.nvim.current.line == ""

    editor.run("send hold")
    editor.sees("hold (running)")
    editor.keys("q:")
    editor.release()
    editor.settles("Result: released")
    assert editor.nvim.call("getcmdwintype") == ":"
    editor.keys(":quit<CR>")


def test_a_reader_is_not_moved(editor):
    file_window = editor.nvim.current.window
    editor.run("send lines")
    editor.sees("line 100 HOLD")
    assert editor.nvim.current.window == file_window
    editor.go_to("line 20")
    editor.keys("zzwvj")
    before = editor.nvim.call("winsaveview"), editor.nvim.call("getpos", "v")
    editor.release()
    editor.settles("line 200")
    assert (editor.nvim.call("winsaveview"), editor.nvim.call("getpos", "v")) == before
    assert editor.nvim.call("mode") == "v"


@pytest.mark.oldest
def test_tools_and_reasoning_are_folds(editor):
    editor.say("add", "Result: the sum is 5")
    assert re.search(r"^✓ add \(\d+ ms\) 2, 3\n│ a: 2\n│ b: 3\n│ the sum is 5", editor.chat(), re.M)
    assert closed(editor, "│ the sum is 5")
    assert not closed(editor, "Result:")
    editor.go_to("✓ add")
    editor.keys("<CR>")
    assert not closed(editor, "│ the sum is 5")

    editor.say("think", "Decided.\n· 7 tokens in, 3 out")
    assert closed(editor, "First weigh it.")
    assert not closed(editor, "Decided.")

    editor.say("delegate", "Result: delegated")
    editor.go_to("  ✓ add")
    assert editor.nvim.call("foldlevel", ".") == 2
    editor.go_to("  Result: the sum is 5")
    assert editor.nvim.call("foldlevel", ".") == 1

    editor.run("send hold")
    editor.sees("hold (running)")
    editor.go_to("hold (running)")
    editor.keys("zo")
    editor.release()
    editor.settles("Result: released")
    assert not closed(editor, "│ released")

    editor.run("close")
    editor.run("open")
    assert closed(editor, "│ released")


def test_the_checklist_is_updated(editor):
    editor.say("plan", "Result:")
    assert editor.chat().count("· Tasks") == 1
    assert "· Tasks\n  ✓ Read the code\n  ◐ Write the fix" in editor.chat()
    assert "Tasks 1/2" in editor.bar("chat")


def test_code_is_coloured_copied_and_inserted(editor):
    editor.say("code", "Done.")
    code = ["def double(n):", "    return n ** 2"]
    line = editor.go_to("def double")
    assert editor.nvim.eval(f"synIDattr(synID({line}, 1, 1), 'name')") == "pythonStatement"
    assert "Use this:" in editor.screen()
    editor.keys('"xgygp')
    assert editor.nvim.call("getreg", "x", 1, 1) == code
    assert editor.nvim.buffers[1][1:] == code

    editor.say("again", "Echo: again")
    editor.keys("G[[[[")
    assert editor.nvim.call("getline", editor.nvim.call("line", ".") + 1) == "code"


def test_a_traceback_opens_files(editor, project):
    editor.say("fail", "✗ ValueError: the model broke")
    assert closed(editor, "agent.py")
    editor.keys("gq")
    items = [item for item in editor.nvim.call("getqflist") if item["valid"]]
    assert editor.nvim.call("bufname", items[-1]["bufnr"]).endswith("agent.py")
    editor.go_to("agent.py")
    editor.keys("zv<CR>")
    assert editor.nvim.current.buffer.name == str(project / "agent.py")
    assert "the model broke" in editor.nvim.current.line


def test_hostile_text_stays_text(editor):
    editor.run("open")
    hostile = "%{execute('let g:hit=1')} \0 \x1b[2J\n```2html\nvim: set ft=sh:"
    editor.nvim.current.buffer[:] = hostile.split("\n")
    editor.keys("<C-s>")
    editor.settles("Echo:")
    editor.until(lambda: "%{execute" in editor.bar("chat"))
    editor.say("wipe **a** `b`", "needs your decision")
    assert "┃ target: **a** `b`" in editor.screen()
    assert "hit" not in editor.nvim.eval("keys(g:)")
    line = editor.go_to("wipe **a**")
    assert "langstageBlock" not in editor.nvim.eval(
        f"map(synstack({line}, 1), 'synIDattr(v:val, \"name\")')"
    )


def test_long_text_is_cut_for_the_screen_only(editor):
    editor.run("open")
    long = "é" * 30_000
    editor.nvim.current.buffer[:] = ["see", "```", long, "```"]
    editor.keys("<C-s>")
    editor.until(lambda: editor.chat().count("é") == 60_000 and "<C-c>" not in editor.chat())
    editor.run("copy")
    assert editor.nvim.call("getreg") == long + "\n"

    editor.nvim.current.buffer[:] = ["wipe 0", *map(str, range(1, 500))]
    editor.keys("<C-s>")
    editor.settles("needs your decision")
    editor.go_to("┃ … there is more")
    editor.keys("<CR>")
    assert editor.nvim.current.buffer[-1] == "  499"


def test_a_long_conversation_is_drawn_whole_and_only_once(editor):
    editor.say("add 150", "Result:")
    editor.say("hello", "Echo: hello")
    editor.run("close")
    editor.run("open")
    editor.sees("● You\nadd 150")
    assert editor.chat().count("✓ add") == 150

    line = editor.go_to("│ the sum is 5")
    editor.keys("zoG")
    editor.run("reword")
    editor.replace_text("hello", "goodbye")
    editor.keys(":write<CR>")
    editor.settles("Echo: goodbye")
    assert "hello" not in editor.chat()
    editor.go_to("Echo: goodbye")
    assert editor.nvim.call("foldclosed", line) == -1
    assert editor.nvim.call("foldclosed", line - 5) > 0


def test_stop_and_steer(editor):
    editor.run("open")
    editor.keys("hold<C-s>")
    editor.sees("hold (running)")
    assert "Steer" in editor.bar("prompt")
    editor.keys("go left<C-s>")
    editor.sees("Next: go left")
    editor.round_trip()
    editor.release()
    editor.settles("● You, during the turn\ngo left\n\n● Agent\nEcho: go left")
    assert editor.draft() == ""

    editor.keys("hold<C-s>")
    editor.sees("hold (running)")
    editor.keys("too late<C-s>and more<Esc>")
    editor.sees("Next: too late")
    editor.press_stop()
    editor.settles("· Stopped")
    assert "✗ hold (failed" in editor.chat()
    assert editor.draft() == "and more\ntoo late"


@pytest.mark.oldest
def test_a_dead_server_ends_the_turn_and_restarts(editor):
    editor.say("first", "Echo: first")
    editor.run("send hold")
    editor.sees("hold (running)")
    editor.server().kill()
    editor.settles("✗ The server got signal 9.")
    assert "✗ hold (failed)" in editor.chat()
    assert editor.statusline() == "LangStage: stopped"
    editor.say("recall", "Remembered: first")
    assert editor.chat().count("Echo: first") == 1

    editor.say("wipe disk", "needs your decision")
    editor.server().kill()
    editor.sees("The next message restarts it.")
    editor.run("approve")
    editor.settles("Result: did disk")


def test_events_and_the_status_line(editor, project):
    assert editor.statusline() == ""
    editor.run("send hold")
    editor.until(lambda: editor.statusline() == "LangStage: 1 running")
    editor.release()
    editor.until(lambda: editor.statusline() == "LangStage: ready")
    editor.run("send wipe disk")
    editor.until(lambda: editor.statusline() == "LangStage: 1 waiting")

    def fired(name):
        return [data for event, data in editor.lua("return _G.events") if event == name]

    editor.until(lambda: len(fired("LangStageTurnEnd")) == 2 and fired("LangStageWaiting"))
    assert [data["outcome"] for data in fired("LangStageTurnEnd")] == ["complete", "interrupted"]
    assert len(fired("LangStageTurnStart")) == 2
    ready = {"root": str(project), "state": "ready", "agent": "agent.py:graph"}
    assert fired("LangStageStatus")[-1] == ready


def test_reloading_the_buffers_loses_nothing(editor):
    editor.say("code", "Done.")
    editor.run("open")
    editor.keys("kept<Esc>:edit!<CR>A text<Esc><C-w>k:edit!<CR>")
    editor.keys("<C-s>")
    editor.settles("Echo: kept text")
    line = editor.go_to("def double")
    assert editor.nvim.eval(f"synIDattr(synID({line}, 1, 1), 'name')") == "pythonStatement"


def test_the_windows_open_and_close_together(editor):
    editor.run("open")
    editor.keys("kept<Esc>g?")
    assert re.search(r"gA +Approve all", editor.screen())
    editor.keys("q:quit<CR>")
    editor.until(lambda: len(editor.nvim.windows) == 1)
    editor.nvim.command(f"bwipeout! {editor.buffer('chat')} {editor.buffer('prompt')}")
    editor.run("toggle")
    assert editor.draft() == "kept"
    editor.keys("<Esc><C-w>h:close<CR>:LangStage toggle<CR>")
    assert [window.buffer.name for window in editor.nvim.windows] == [""]
