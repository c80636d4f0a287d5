"""Whichever process dies, nothing is lost, nothing runs twice, and the next message works."""

import psutil
import pytest

from tests.support.waiting import alive, until


@pytest.mark.parametrize("tool", ["raises", "sys_exit", "os_exit", "os_abort"])
def test_a_tool_that_fails_or_ends_the_process(launch, tool):
    host = launch("fault_crash.py:graph")
    host.send("before")
    turn = host.send(tool)
    assert (turn.outcomes, turn.tools) == (["error"], [(tool, "error")])
    assert host.send("after").text == f"before|{tool}|after"


def test_the_agents_own_input_and_output_stay_off_the_wire(launch):
    host = launch("fault_stdio.py:graph")
    turn = host.send("prints writes_fd child_prints calls_input child_reads")
    assert [f["result"] for f in turn.of("tool_end")] == ["made noise"] * 3 + ["read ''"] * 2


def test_a_pending_approval_outlives_every_process(remembering, ran):
    host = remembering
    host.send("before")
    host.send("pay")
    assert host.restart().listed("state") == [("paused",)]
    assert (host.decide("approve").text, ran()) == ("before|pay", ["paid"])


def test_an_approved_turn_that_is_killed_does_not_run_again(remembering, ran):
    host = remembering
    host.send("pay waits")
    host.begin_decision("approve")
    until(lambda: "waiting" in ran())
    host.about("steer", content="keep this")
    host.restart()
    assert host.decide("approve").reason == "nothingPending"
    assert (host.send("after").text, ran()) == ("pay waits|after", ["paid", "waiting"])
    transcript = host.about("watch")
    assert transcript.outcomes == ["interrupted", "error", "complete"]
    assert transcript.tools == [("pay", "success"), ("waits", "error")]
    assert transcript.of("turn_end")[1]["undelivered"] == "keep this"


def test_a_message_sent_as_the_idle_worker_is_killed_works(launch):
    host = launch("echo.py:graph")
    host.send("0")
    for number in "123":
        host.worker().kill()
        assert host.send(number).text.endswith(f"|{number}")


def test_a_crash_loop_backs_off_and_says_why(launch, workspace):
    source = "import os, threading\nfrom echo import graph\n"
    (workspace / "flaky.py").write_text(f"{source}threading.Timer(1, os._exit, [7]).start()\n")
    host = launch("flaky.py:graph")
    message = until(lambda: host.status.get("error", {}).get("message"))
    assert "code 7" in message
    until(lambda: "times in a row" in host.status.get("error", {}).get("message", ""))
    (workspace / "flaky.py").write_text(source)
    assert host.send("fixed").text == "fixed"


@pytest.mark.parametrize(("tool", "guarded"), [("hogs", True), ("blocks", False)])
def test_a_killed_server_leaves_no_process_even_if_the_agent_is_stuck(launch, ran, tool, guarded):
    host = launch("stubborn.py:graph")
    host.begin(tool)
    until(ran)
    everything = host.processes()
    if not guarded:
        (guard,) = set(psutil.Process(host.process.pid).children()) - {host.worker()}
        guard.kill()
    host.process.kill()
    until(lambda: not any(map(alive, everything)))
