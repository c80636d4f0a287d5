"""Approvals, questions and forms."""

import pytest

WAITING = "needs your decision"


@pytest.mark.oldest
def test_each_verb(editor):
    editor.run("open")
    editor.keys("deploy one<C-s><Esc>")
    editor.settles("┃ target: one\n┃ ga approve  ge edit  gr reject  gs respond")
    assert editor.done() == []
    editor.keys("ga")
    editor.settles("Result: did one")
    assert "┃ Approved" in editor.chat()
    assert editor.nvim.call("maparg", "ge") == ""

    editor.say("deploy two", WAITING)
    editor.keys("gr")
    editor.answer("not today")
    editor.settles("┃ Rejected\n┃ not today")

    editor.say("deploy three", WAITING)
    editor.keys("gs")
    editor.answer("it is already there")
    editor.settles("Result: it is already there")

    editor.say("deploy four", WAITING)
    editor.keys("ge")
    assert editor.nvim.current.buffer[:] == ["{", '  "target": "four"', "}"]
    editor.replace_text('"four"', "four")
    editor.keys(":write<CR>")
    editor.hears("That is not JSON")
    editor.replace_text("four", '"five"')
    editor.keys(":wq<CR>")
    editor.settles("┃ Edited\n┃ target: five")
    assert editor.buffer("arguments.json") == -1
    assert len(editor.nvim.windows) == 3
    assert editor.done() == ["one", "five"]


def test_several_actions(editor):
    editor.say("deploy a b c", "(3 of 3)")
    editor.go_to("┃ target: b")
    editor.keys("gr")
    editor.answer("")
    editor.sees("Rejected (sent once all are decided)")
    assert editor.done() == []
    editor.lua('vim.cmd.LangStage("approve all"); vim.cmd.LangStage("approve all")')
    editor.hears("Nothing is waiting")
    editor.settles("Result:")
    assert sorted(editor.done()) == ["a", "c"]

    editor.say("deploy d e", "(2 of 2)")
    editor.run("reject all none of these")
    editor.until(lambda: editor.chat().count("┃ Rejected\n┃ none of these") == 2)
    editor.settles("Result:")
    assert len(editor.done()) == 2


def test_guards(editor):
    editor.run("approve")
    editor.hears("Nothing is waiting")
    editor.run("send lines")
    editor.release()
    editor.settles("line 200")
    editor.say("wipe disk", "┃ ga approve  gr reject  gw always allow\n")
    editor.run("edit")
    editor.hears("allows only: approve, reject")
    editor.run("send hello")
    editor.hears("Decide first")
    assert editor.draft() == "hello"

    editor.go_to("line 10")
    editor.keys("ggga")
    editor.hears("This is what is waiting")
    assert "target: disk" in editor.screen()
    editor.keys("gr")
    editor.answer(None)
    editor.press_stop()
    editor.settles("┃ Not answered")

    editor.say("ticket", WAITING)
    editor.run("edit")
    editor.replace_text("≈", "")
    editor.keys(":write<CR>")
    editor.hears("cannot send a number")
    assert editor.done() == []


def test_a_pending_approval_survives_neovim(start):
    editor = start("helper")
    editor.say("deploy one", WAITING)
    editor.run("open")
    editor.keys("a draft")
    editor.quit()

    editor = start()
    editor.run("open")
    editor.settles(WAITING)
    assert editor.draft() == "a draft"
    editor.keys("<Esc>ga")
    editor.settles("Result: did one")


def test_a_plain_question(editor):
    editor.say("ask", "┃ Which colour?\n┃ ga approve  gr reject  gs answer")
    editor.run("respond teal")
    editor.settles("Result: 'teal'")


@pytest.mark.oldest
def test_a_form(editor):
    editor.say("form", "[ Submit ]")
    assert "  Check the **notes** first.\n┃ git tag v1" in editor.chat()
    assert "(•) test" in editor.chat()
    for option in ("live", "linux", "bsd", "macos", "bsd", ") no"):
        editor.go_to(option)
        editor.keys("<CR>")
    editor.go_to("Copies")
    editor.keys("<CR>")
    editor.answer("3")
    before = editor.chat()
    editor.keys("gs")
    editor.until(lambda: editor.chat().count("\n") > before.count("\n"))
    editor.settles("(•) live")
    assert "name" in editor.chat().split("[ Submit ]")[1]

    editor.go_to("Code name (required)")
    editor.keys("<CR>")
    editor.answer("Otter")
    editor.go_to("[ Submit ]")
    editor.keys("<CR>")
    answers = {"copies": 3, "name": "Otter", "os": ["linux", "macos"], "sign": False, "to": "live"}
    editor.settles(f"Result: {answers}")

    editor.say("form", "[ Submit ]")
    editor.run("reject")
    editor.settles("Result: None")
