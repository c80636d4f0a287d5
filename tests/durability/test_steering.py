"""Text sent during a turn reaches the agent, or comes back."""

import pytest

from tests.support.waiting import until


def steer(host, text):
    assert host.about("steer", content=text).refusal is None
    if host.status["state"] == "ready":
        host.about("state")  # a round trip to the agent, which then has the text


def test_text_reaches_the_next_model_call(remembering, workspace, ran):
    host = remembering
    turn = host.begin("waits")
    until(ran)
    steer(host, "tabs")
    steer(host, "tabs")
    (workspace / "go").touch()
    assert turn.wait().messages == ["waits|tabs|tabs"]
    assert [f["type"] for f in turn.frames if f["type"] in ("tool_end", "steer")] == [
        "tool_end",
        "steer",
        "steer",
    ]
    assert host.about("steer", content="late").reason == "notRunning"
    assert host.send("after").text == "waits|tabs|tabs|after"


@pytest.mark.parametrize("agent", ["fault_slow.py:graph", "memories.py:hooked"])
def test_text_sent_during_the_last_reply_is_answered_in_the_same_turn(launch, agent):
    host = launch(agent)
    prompt = "word " * 60
    turn = host.begin(prompt).wait_for("content")
    steer(host, "more")
    assert (turn.wait().messages, turn.outcomes) == ([prompt, f"{prompt}|more"], ["complete"])


def test_text_sent_while_the_agent_loads_joins_the_message(launch, workspace):
    host = launch("fault_late.py:graph")
    turn = host.begin("first").wait_for("turn_start")
    steer(host, "second")
    (workspace / "go").touch()
    assert turn.wait().messages == ["first|second"]


def test_text_comes_back_from_a_cancelled_turn(launch, ran):
    host = launch("fault_slow.py:graph")
    turn = host.begin("waits")
    until(ran)
    steer(host, "unheard")
    host.cancel()
    assert turn.wait().frames[-1]["undelivered"] == "unheard"


@pytest.mark.parametrize("agent", ["gated", "before", "after"])
def test_text_never_answers_a_question_or_skips_a_breakpoint(launch, workspace, ran, agent):
    host = launch(f"slow_gates.py:{agent}")
    turn = host.begin("go")
    until(ran)
    steer(host, "yes")
    (workspace / "go").touch()
    assert (turn.wait().outcome, ran()) == ("interrupted", ["thinking"])
    assert turn.frames[-1]["undelivered"] == "yes"


def test_text_waits_while_the_next_node_calls_no_model(launch, workspace, ran):
    host = launch("slow_gates.py:publishes")
    turn = host.begin("first")
    until(ran)
    steer(host, "second")
    (workspace / "go").touch()
    turn.wait()
    assert ran() == ["thinking", "published first", "thinking", "published second"]


def test_text_reaches_an_agent_that_is_a_subgraph(launch, workspace, ran):
    host = launch("memories.py:nested")
    turn = host.begin("waits note")
    until(ran)
    steer(host, "stop")
    (workspace / "go").touch()
    assert (turn.wait().messages, ran()) == (["waits note|stop"], ["waiting"])
    assert [frame["content"] for frame in turn.of("steer")] == ["stop"]
    assert host.send("after").text == "waits note|stop|after"
