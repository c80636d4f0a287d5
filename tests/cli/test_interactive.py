"""The REPL as a person uses it, in tmux."""

import stat

import pytest

from tests.support.waiting import until

MARKDOWN = """\
Retries

Use exponential backoff with List<T> <b>and</b> jitter (https://example.com/jitter).

 1 Wait
 2 Try again
    • at most five times

def delay(attempt):

    return min(2**attempt, 30)  # seconds
"""


@pytest.fixture
def repl(terminal):
    def repl(agent="showcase.py:graph"):
        window = terminal("--agent", agent, "--repl")
        window.prompts()
        return window

    return repl


def test_a_reply_is_formatted_and_printed_exactly_once(repl):
    window = repl()
    assert window.send("markdown", then="The end.").count(MARKDOWN) == 1
    assert window.send("words 3000", then="word word").split().count("word") == 3000


def test_a_one_off_message_is_formatted_too(terminal):
    window = terminal("--agent", "showcase.py:graph", "--message", "markdown")
    assert window.exit_code() == 0
    assert window.text().startswith(MARKDOWN) and "Working" not in window.text()


def test_a_subagent_is_nested_under_its_call(repl):
    shown = repl("deep.py:delegator").send("go", then="Got: Got: 5")
    assert "description: 2 + 3\n│ ● add  a: 2, b: 3\n│   5\n  Got: 5\n" in shown


def test_only_the_last_state_of_a_plan_is_kept(repl):
    shown = repl("deep.py:planner").send("go", then="Planned.")
    assert "✓ Read\n◐ Fix" in shown and shown.count("Fix") == 1


def test_ctrl_c_stops_the_turn_and_returns_steering_that_was_not_delivered(repl):
    window = repl()
    window.enter("wait", then="● wait")
    window.enter("faster", then="↳ faster")
    window.press("C-c")
    assert "Stopped." in window.prompts("› faster")
    window.send("", then='Heard ["faster"]')
    window.press("C-d")
    assert window.exit_code() == 0


def test_a_line_typed_during_a_turn_steers_it(repl, workspace):
    window = repl()
    window.enter("wait", then="● wait")
    window.enter("faster", then="↳ faster")
    (workspace / "go").touch()
    window.sees('Heard ["wait", "faster"]')


def test_text_begun_before_a_question_never_answers_it(repl, workspace, ran):
    window = repl()
    window.enter("wait then deploy", then="● wait")
    window.type("ye")
    window.prompts("› ye")
    (workspace / "go").touch()
    window.prompts("Decide› ye")
    window.enter("s", then="kept as a draft")
    window.enter("reject", then="Got:")
    window.prompts("› yes")
    assert ran() == []


def test_edit_offers_the_arguments_for_editing(repl, ran):
    window = repl("approvals.py:graph")
    window.enter("web", then="Decide›")
    window.enter("edit")
    window.prompts('Decide› edit {"target": "web"}')
    window.press("Left", "Left")
    window.send("2", then="Got:")
    assert ran() == ["web2"]


def test_leaving_keeps_a_question_and_ctrl_c_drops_it(repl, terminal, ran):
    window = repl("approvals.py:graph")
    window.enter("web", then="Decide›")
    window.press("C-d")
    assert window.exit_code() == 2
    window = terminal("--continue")
    assert "› web" in window.prompts("Decide›")
    window.press("C-c")
    window.sees("nothing ran")
    window.prompts()
    window.send("hello", then="Hello.")
    assert ran() == []


def test_history_is_private_and_holds_messages_but_no_answers(repl, run, tmp_path):
    window = repl("pauses.py:plain")
    window.type("one")
    window.press("M-Enter")
    window.enter("two", then="Decide›")
    window.send("respond hunter2", then='"hunter2"')
    (history,) = (tmp_path / "state").rglob("typed.jsonl")
    assert stat.S_IMODE(history.stat().st_mode) == 0o600 and "hunter2" not in history.read_text()
    window = repl("pauses.py:plain")
    until(lambda: window.press("Up") or "› one\n  two" in window.text())
    assert run("delete", "one two").returncode == 0 and not history.exists()


def test_a_broken_save_is_shown_and_a_good_one_reloads_with_memory_kept(repl, workspace):
    window, source = repl("echo.py:graph"), workspace / "echo.py"
    window.send("one", then="› one\n\none")
    good = source.read_text()
    source.write_text(f"{good}\nimport not_installed\n")
    window.sees("not_installed")
    source.write_text(good)
    window.sees("The agent was reloaded.")
    window.send("two", then="one|two")


def test_delete_asks_first(repl):
    window = repl("echo.py:graph")
    window.send("one", then="› one\n\none")
    window.enter(":delete", then="[y/N]")
    window.enter("")
    window.prompts()
    window.send("two", then="one|two")


def test_no_text_can_send_the_terminal_an_escape_code(repl):
    window = repl()
    window.send("escapes", then="error: RuntimeError")
    assert r"e&#27;[2J\u202e" in window.enter("hidden", then="Decide›")
    window.press("C-d")
    received = window.received()
    assert not any(code in received for code in (b"\x1b]0;owned", b"\x1b[2J", b"\xc2\x9b"))


def test_an_ascii_terminal_is_sent_only_ascii(terminal):
    window = terminal("--demo=tools", "--repl", PYTHONIOENCODING="ascii")
    window.prompts(">")
    window.enter("ask me", then="Decide>")
    window.enter("approve", then="* send_greeting")
    window.press("C-d")
    assert window.received().isascii()
