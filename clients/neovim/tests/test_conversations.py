"""The list of conversations, and going back within one."""

import subprocess
import sys

import pytest
from editor import environment


def titles(editor):
    editor.run("switch")
    labels = editor.question()["labels"]
    editor.answer(None)
    return [label.rpartition(" (")[0] for label in labels]


def test_new_switch_rename_and_delete(editor):
    editor.say("apples", "Echo: apples")
    editor.run("open")
    editor.keys("about apples<Esc>gN")
    editor.sees("Write to your agent")
    assert editor.draft() == ""
    editor.say("recall", "Remembered: recall")
    editor.run("rename Pears")
    editor.until(lambda: "Pears" in editor.bar("chat"))
    assert sorted(titles(editor)) == ["Pears", "apples"]

    editor.run("switch APP")
    assert len(editor.question()["labels"]) == 1
    editor.pick("apples")
    editor.sees("Echo: apples")
    assert editor.draft() == "about apples"

    editor.run("delete")
    editor.pick("Keep")
    assert len(titles(editor)) == 2
    editor.run("delete")
    editor.pick("Delete")
    editor.sees("Write to your agent")
    assert titles(editor) == ["Pears"]
    assert editor.draft() == "about apples"


def test_conversations_run_at_once(editor):
    editor.run("send hold")
    editor.sees("hold (running)")
    editor.run("new")
    editor.lua('vim.cmd.LangStage("send wipe disk"); vim.cmd.LangStage("close")')
    editor.hears("Decision needed (:LangStage open): wipe disk")
    editor.run("open")
    editor.settles("needs your decision")
    editor.run("close")
    editor.hears("Decision needed")
    assert titles(editor) == ["[waiting] wipe disk", "[running] hold"]
    editor.release()
    editor.run("switch")
    editor.pick("hold")
    editor.settles("Result: released")


@pytest.mark.oldest
def test_going_back_in_the_last_turn_rewinds(editor):
    editor.say("one", "Echo: one")
    editor.say("add", "Result:")
    editor.run("retry")
    editor.until(lambda: str(editor.lua("return _G.events")).count("TurnEnd") == 3)
    editor.settles("Result:")
    assert editor.chat().count("✓ add") == 1

    editor.run("reword")
    editor.replace_text("add", "recall")
    editor.keys(":write<CR>")
    editor.settles("Remembered: one | recall")
    assert "✓ add" not in editor.chat()
    assert titles(editor) == ["one"]


def test_going_further_back_forks(editor):
    for word in ("one", "two", "three"):
        editor.say(word, f"Echo: {word}")
    editor.go_to("Echo: two")
    editor.keys("gm")
    editor.replace_text("two", "recall")
    editor.keys(":write<CR>")
    editor.settles("Remembered: one | recall")
    editor.hears("Forked")

    editor.run("switch")
    editor.answer(2)
    editor.sees("Echo: three")
    editor.go_to("Echo: three")
    editor.keys("gb")
    editor.until(lambda: editor.draft() == "three")
    editor.until(lambda: "Echo: two" in editor.chat() and "three" not in editor.chat())
    assert len(titles(editor)) == 3


def test_a_terminal_conversation_continues_here(start, project, tmp_path):
    editor = start("helper")
    repl = [sys.executable, "-m", "langstage_lsp", "--repl"]
    env = environment(tmp_path / "home")
    subprocess.run(repl, input=b"from the shell\n", cwd=project, env=env, check=True, timeout=90)
    editor.run("switch")
    editor.pick("from the shell")
    editor.sees("Echo: from the shell")
    editor.say("recall", "Remembered: from the shell | recall")


def test_each_project_has_its_own_conversations(editor, tmp_path):
    editor.say("hello", "Echo: hello")
    other = tmp_path.resolve() / "other"
    (other / ".git").mkdir(parents=True)
    (other / "src").mkdir()
    editor.lua('require("langstage.storage").set(..., "trusted", true)', str(other))
    editor.nvim.command(f"tabnew | tcd {other}/src | LangStage open")
    editor.sees("This project has no agent yet.")
    editor.keys("<Esc>:tabclose<CR>")
    editor.say("recall", "Remembered: hello | recall")


def test_two_editors_follow_one_conversation(start):
    first = start("helper")
    first.say("hello", "Echo: hello")
    second = start()
    second.run("open")
    second.sees("Echo: hello")
    first.say("wipe disk", "needs your decision")
    second.settles("needs your decision")
    second.run("approve")
    first.settles("Result: did disk")
