"""--message, --selfcheck and `graph`, as scripts use them."""

import functools
import json
import re
import signal
import sqlite3
from pathlib import Path

import pytest

from tests.support.hosts import TIMEOUT
from tests.support.waiting import until

SHOWCASE = ["--agent", "showcase.py:graph"]


@pytest.mark.parametrize(
    ("agent", "reply"),
    [
        ("tool_users.py:calculator", "Adding.\n\nGot: 5\n"),
        ("deep.py:delegator", "Got: Got: 5\n"),
    ],
)
def test_standard_output_has_the_reply_and_nothing_of_tools_or_subagents(run, agent, reply):
    done = run("--agent", agent, "--message", "hi")
    assert (done.returncode, done.stdout) == (0, reply)


def test_parallel_branches_are_printed_one_after_the_other(run):
    done = run("--agent", "hand_built.py:parallel", "--message", "hi")
    assert sorted(done.stdout.strip().split("\n\n")) == ["1 2 3 4 5", "a b c d e"]


def test_a_dash_reads_the_message_from_standard_input(run):
    assert run("--demo", "-m", "-", typed="\ufeffone\r\ntwo\r\n").stdout == "You said: one\ntwo\n"


def test_json_is_one_frame_a_line_with_a_traceback_only_on_request(run):
    def error(*flags):
        done = run("-a", "tool_users.py:crashing", "-m", "divide", "--json", *flags)
        frames = list(map(json.loads, done.stdout.splitlines()))
        assert (done.returncode, frames[0]["type"], frames[-1]["outcome"]) == (
            1,
            "turn_start",
            "error",
        )
        return frames[-2]

    assert "traceback" not in error()
    assert "in divide" in error("--debug")["traceback"]


def test_a_pause_exits_2_and_takes_no_answer_from_standard_input(run, ran):
    done = run("-a", "approvals.py:strict", "-m", "web", typed="approve\n")
    assert (done.returncode, done.stdout, ran()) == (2, "", [])
    assert "Approve deploy?" in done.stderr and "approve, reject" in done.stderr


@pytest.mark.parametrize(
    "args",
    [
        ["--nonsense"],
        ["--demo=nonsense"],
        ["--demo", "-a", "echo.py:graph", "-m", "hi"],
        ["--repl", "-m", "hi"],
        ["--selfcheck", "--continue"],
        ["--repl", "list"],
        ["delete"],
    ],
)
def test_bad_arguments_exit_64(run, args):
    done = run(*args)
    assert (done.returncode, done.stdout) == (64, "")


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["-m", "hi"], "--agent"),
        (["--repl"], "--agent"),
        (["graph"], "--agent"),
        (["--demo", "-m", " "], "empty"),
        (["-a", "absent.py:graph", "--repl"], "absent.py"),
        (["--demo", "--workspace", "absent", "-m", "hi"], "not a folder"),
    ],
)
def test_a_failure_exits_1_and_names_its_cause(run, args, cause):
    done = run(*args)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr and "Traceback" not in done.stderr


def test_one_off_runs_store_nothing_even_in_the_agents_own_checkpointer(run, workspace, tmp_path):
    assert run("-a", "own_saver.py:graph", "-m", "hi").stdout == "hi\n"
    assert run("-a", "own_saver.py:graph", "--selfcheck").returncode == 0
    assert not (tmp_path / "state").exists()
    memory = sqlite3.connect(workspace / "memory.sqlite")
    assert memory.execute("select count(*) from checkpoints").fetchone() == (0,)


@pytest.mark.parametrize(
    ("args", "code", "verdict"),
    [
        (["-a", "echo.py:graph"], 0, "OK: echo.py:graph"),
        (["-a", "pauses.py:plain"], 2, "PAUSED: pauses.py:plain"),
        (["-a", "tool_users.py:crashing", "-m", "divide"], 1, "FAIL: ZeroDivisionError"),
        ([], 0, "only the demo"),
    ],
)
def test_selfcheck_gives_a_verdict(run, args, code, verdict):
    done = run("--selfcheck", *args)
    assert done.returncode == code and verdict in done.stderr


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("langstage.toml", "[agent"),
        ("langgraph.json", '{"graphs": {"a": "a.py:g", "b": "b.py:g"}}'),
    ],
)
def test_selfcheck_never_passes_on_the_demo_when_a_project_is_set_up_wrongly(
    run, workspace, file, text
):
    (workspace / file).write_text(text)
    done = run("--selfcheck", "--json")
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["ok"]) == (1, False) and file in verdict["message"]


def test_graph_prints_mermaid(run):
    done = run("graph", "-a", "hand_built.py:nested")
    assert done.returncode == 0
    assert all(word in done.stdout for word in ("-->", "subgraph", "draft", "review"))


def test_what_the_agent_prints_goes_to_standard_error(run):
    done = run(*SHOWCASE, "-m", "print")
    assert done.stdout == "Got: hello\n"
    assert "printed hello" in done.stderr and "logged hello" in done.stderr


@pytest.mark.parametrize("message", ["escapes", "hidden"])
def test_no_control_character_reaches_a_pipe(run, message):
    done = run(*SHOWCASE, "-m", message, "--traceback")
    assert r"\x1b]0;owned" in done.stdout + done.stderr
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", done.stdout + done.stderr)


def test_an_ascii_locale_loses_nothing(run):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run("--demo", "-m", "héllo 🙂", **ascii_only).stdout == "You said: héllo 🙂\n"
    assert (
        run("--demo", "--repl", typed="héllo 🙂\n", **ascii_only).stdout == "You said: héllo 🙂\n"
    )


def test_a_reader_that_leaves_ends_the_run_quietly(start):
    process = start(*SHOWCASE, "-m", "words 100000")
    assert process.stdout.read(4) == b"word"
    process.stdout.close()
    assert (process.wait(TIMEOUT), process.stderr.read()) == (0, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_a_failure(start):
    with open("/dev/full", "w") as full:
        process = start("--demo", "-m", "hi", stdout=full)
    assert process.wait(TIMEOUT) == 1
    assert b"No space left" in process.stderr.read()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_turn_properly(start, ran, number):
    heeded = functools.partial(signal.signal, number, signal.SIG_DFL)  # even under nohup
    process = start("-a", "fault_slow.py:graph", "-m", "waits", "--json", preexec_fn=heeded)
    until(ran)
    process.send_signal(number)
    frames, errors = process.communicate(timeout=TIMEOUT)
    assert (process.returncode, errors) == (130, b"")
    assert json.loads(frames.splitlines()[-1])["outcome"] == "cancelled"


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("Use a tool!", "tool_end"),
        ("think", "reasoning"),
        ("ask me first", "interrupt"),
        ("plan", "todos"),
        ("form", "interrupt"),
    ],
)
def test_the_tools_demo_answers_its_triggers(run, message, kind):
    frames = run("--demo=tools", "--json", "-m", message).stdout.splitlines()
    assert kind in [json.loads(frame)["type"] for frame in frames]
