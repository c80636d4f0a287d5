"""Cancel: what the agent remembers afterwards, and that its tools really stop."""

import json

import psutil
import pytest

from tests.support.waiting import alive, until


def cancelled(host, turn):
    host.cancel()
    assert turn.wait().outcome == "cancelled"
    return turn


def test_a_cancelled_message_is_forgotten_unless_a_tool_finished(remembering, ran):
    host = remembering
    cancelled(host, host.begin("drone").wait_for("content"))
    assert host.send("one").text == "one"
    for _ in range(2):
        cancelled(host, host.begin("drone").wait_for("content"))
    assert host.send("two").text == "one|two"

    turn = host.begin("note waits")
    until(lambda: "waiting" in ran())
    assert cancelled(host, turn).tools == [("note", "success"), ("waits", "error")]
    noted, closed = json.loads(host.send("results").text)
    assert (noted, "cancelled" in closed) == ("noted", True)
    assert host.about("watch").outcomes.count("cancelled") == 4


@pytest.mark.parametrize("agent", ["nested", "nested_with_memory", "classic", "wrapped"])
def test_finished_work_is_kept_wherever_the_graph_holds_it(launch, ran, agent):
    host = launch(f"memories.py:{agent}")
    turn = host.begin("note waits")
    until(lambda: {"note", "waiting"} <= set(ran()))
    host.about("state")  # a round trip to the agent, in which `note` returns
    assert cancelled(host, turn).tools == [("note", "success"), ("waits", "error")]
    for _ in range(2):
        noted, closed = json.loads(host.send("results").text)
        assert (noted, "cancelled" in closed) == ("noted", True)


def test_cancel_ends_the_queue_and_a_cancelled_request_only_its_own_turn(launch):
    host = launch("fault_slow.py:graph")
    running = host.begin("drone").wait_for("content")
    dropped, kept = host.begin("dropped"), host.begin("kept")
    host.notify("$/cancelRequest", {"id": dropped.request_id})
    assert (dropped.wait().outcomes, running.outcome) == (["cancelled"], None)
    host.notify("$/cancelRequest", {"id": running.request_id})
    assert (running.wait().outcome, kept.wait().text) == ("cancelled", "kept")

    turns = [host.begin("drone"), host.begin("queued")]
    host.cancel()
    assert [turn.wait().outcomes for turn in turns] == [["cancelled"]] * 2
    assert host.send("after").text == "kept|after"


def test_a_turn_that_waits_for_the_agent_to_load_can_be_cancelled(launch, workspace):
    host = launch("fault_late.py:graph")
    cancelled(host, host.begin("early").wait_for("turn_start"))
    (workspace / "go").touch()
    assert host.send("late").text == "late"


@pytest.mark.parametrize(
    "tool",
    [
        "sleeps",
        "swallows",
        "shrugs",
        "shields",
        "hogs",
        "spawns",
        "spawns_async",
        "shells",
        "pools",
        "forks",
        "detaches",
    ],
)
def test_a_stubborn_tool_is_stopped_with_its_processes(launch, ran, tool):
    host = launch("stubborn.py:graph")
    host.send("before")
    turn = host.begin(tool)
    process = psutil.Process(int(until(ran)[0]))
    cancelled(host, turn)
    until(lambda: not alive(process))
    assert host.send("after").text == "before|after"


def test_a_thread_that_waits_for_a_model_needs_no_restart(launch, ran):
    host = launch("stubborn.py:graph")
    turn = host.begin("thinks")
    [worker] = until(ran)
    cancelled(host, turn)
    host.send("thinks")  # it ends after the cancelled one would have
    assert ran() == [worker, worker, "too late"]


@pytest.mark.parametrize("tool", ["sleeps", "spawns"])
def test_stopping_a_blocked_tool_spares_other_conversations(launch, workspace, ran, tool):
    host = launch("stubborn.py:graph")
    turn = host.begin(tool)
    process = psutil.Process(int(until(ran)[0]))
    other = host.begin("waits", "c2")
    until(lambda: "waiting" in ran())
    cancelled(host, turn)
    (workspace / "go").touch()
    assert other.wait().outcome == "complete"
    until(lambda: not alive(process))


@pytest.mark.parametrize("tool", ["swallows", "shrugs", "shells"])
def test_other_turns_are_told_why_when_only_a_restart_will_do(launch, ran, tool):
    host = launch("stubborn.py:graph")
    turn, other = host.begin(tool), host.begin("waits", "c2")
    until(lambda: len(ran()) == 2)
    cancelled(host, turn)
    assert "nothing else could stop" in other.wait().error


@pytest.mark.parametrize("tool", ["hogs", "spawns"])
@pytest.mark.parametrize("ending", ["stdin", "kill", "terminate"])
def test_no_process_outlives_the_server(launch, ran, ending, tool):
    host = launch("stubborn.py:graph")
    host.begin(tool)
    until(ran)
    processes = host.processes()
    (host.process.stdin.close if ending == "stdin" else getattr(host.process, ending))()
    until(lambda: not any(map(alive, processes)))


def test_a_detached_child_does_not_outlive_the_agent(launch, workspace, ran):
    host = launch("stubborn.py:graph")
    turn = host.begin("deserts")
    child = psutil.Process(int(until(ran)[0]))
    host.about("state")  # a round trip, so the server has heard of the child
    (workspace / "go").touch()
    assert turn.wait().outcome == "error"
    until(lambda: not alive(child))
