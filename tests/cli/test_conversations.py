"""Stored conversations, from the command line and from the REPL."""

import json

import pytest


@pytest.fixture
def chat(run):
    """The echo agent replies with every message that it remembers."""
    return lambda *lines: run("-a", "echo.py:graph", "--repl", typed="\n".join(lines) + "\n")


@pytest.fixture
def titles(run):
    return lambda: [json.loads(row)["title"] for row in run("list", "--json").stdout.splitlines()]


def test_continue_takes_the_latest_or_a_named_conversation_with_its_own_agent(chat, run):
    chat("red apple", ":new", "red pear")
    assert run("--continue", typed="more\n").stdout == "red pear|more\n"
    assert run("--continue", "APPLE", "-m", "more").stdout == "red apple|more\n"
    short_id = run("list").stdout.split()[0]
    assert run("-c", short_id, "-a", "./echo.py:graph", "-m", "x").stdout == "red apple|more|x\n"
    for args, cause in (
        (["red"], "Several conversations"),
        (["plum"], "No conversation"),
        (["pear", "--demo"], "belongs to echo.py:graph"),
    ):
        done = run("--continue", *args, "-m", "x")
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


def test_rename_and_delete_which_never_guesses(chat, run, titles):
    chat("one", ":new", "two")
    assert run("rename", "one", "first try").returncode == 0
    assert [run("delete", name).returncode for name in ("first", "", "two")] == [1, 1, 0]
    assert titles() == ["first try"]


def test_the_repl_renames_switches_and_deletes(chat, titles):
    done = chat("one", ":rename kept", ":new", "two", ":delete", ":continue kept", "three")
    assert done.stdout.splitlines() == ["one", "two", "one|three"]
    assert titles() == ["kept"]


def test_retry_rewind_and_fork_change_what_the_agent_remembers(chat, titles):
    done = chat("a", "b", ":retry", "c", ":rewind 2", "d", ":fork 2", "e")
    assert done.stdout.splitlines() == ["a", "a|b", "a|b", "a|b|c", "a|d", "a|e"]
    assert len(titles()) == 2


def test_commands_are_never_sent_to_the_agent(chat):
    done = chat(":lsit", ":decision approve", ":retry", ":)", " :list", ":quit", "unread")
    assert (done.returncode, done.stdout.splitlines()) == (0, [":)", ":)| :list"])
    assert done.stderr.count("error:") == 3


def test_export_writes_markdown_and_never_overwrites(run, workspace):
    typed = "web\nreject use ``` later\n:export chat.md\n:export approvals.py\n"
    source = (workspace / "approvals.py").read_text()
    assert "exists" in run("-a", "approvals.py:graph", "--repl", typed=typed).stderr
    assert (workspace / "approvals.py").read_text() == source
    exported = run("export").stdout
    assert exported == (workspace / "chat.md").read_text()
    assert exported.startswith("# web\n\n## You\n\nweb\n\n## Agent\n\n**Tool call:** `deploy`")
    assert "*Rejected.*\n\nuse ``` later" in exported
    assert "**Failure:** `deploy`\n\n````\nUser rejected" in exported


def test_a_title_cannot_send_escape_codes(chat, run):
    chat("\x1b]0;owned\x07")
    for done in (run("list"), run("export"), run("--continue")):
        assert r"\x1b]0;owned" in done.stdout + done.stderr
        assert "\x1b" not in done.stdout + done.stderr


def test_a_conversation_from_an_editor_goes_on_in_the_terminal(launch, run):
    launch("echo.py:graph").send("from the editor")
    assert run("--continue", "-m", "here").stdout == "from the editor|here\n"
