"""One suite for a LangGraph Server, an AG-UI endpoint, a hosted AG-UI agent and PostgreSQL."""

import random
import time

import pytest

from tests.support.waiting import until


class Marks:
    """A file in which a tool leaves its marks."""

    def __init__(self, path):
        self.path = path

    def __str__(self):
        return str(self.path)

    def __call__(self):
        return self.path.read_text().splitlines() if self.path.exists() else []

    def release(self):
        self.path.with_suffix(".go").touch()


@pytest.fixture
def marks(tmp_path):
    return Marks(tmp_path / "marks")


@pytest.fixture
def other(tmp_path):
    return Marks(tmp_path / "broken")


def test_text_reasoning_and_usage(chat):
    turn = chat.send("think")
    assert (turn.outcome, turn.reasoning, turn.messages) == ("complete", "Hmm.", ["Forty-two."])
    assert turn.of("turn_end")[0]["usage"] == {"input_tokens": 3, "output_tokens": 2}
    assert "model" in [frame["node"] for frame in turn.of("node_start")]
    assert chat.send("recall").messages == ["think | recall"]
    assert chat.send("recall", conversation=f"{chat.id}-2").text == "recall"
    assert chat.request("state").result["values"]["messages"][-1]["content"] == "think | recall"


def test_tools(chat):
    turn = chat.send("shout é one & shout two")
    assert [call["args"] for call in turn.of("tool_start")] == [{"text": "é one"}, {"text": "two"}]
    assert sorted(end["result"] for end in turn.of("tool_end")) == ["TWO", "É ONE"]
    assert turn.messages == ["Got: TWO"]
    if chat.source != "agui":  # the adapter does not send what a stream writer writes
        assert {"shouting": "two"} in [frame["data"] for frame in turn.of("custom")]
    todos = chat.send("plan paint").of("todos")
    assert [frame["todos"] for frame in todos] == [[{"content": "paint", "status": "pending"}]]


def test_a_subagent_shows_inside_its_call(chat):
    turn = chat.send("delegate shout hi")
    outer, inner = turn.of("tool_start")
    assert (outer.get("parent"), inner["parent"]) == (None, outer["id"])
    assert turn.tools == [("shout", "success"), ("delegate", "success")]
    assert turn.messages == ["Got: Got: HI"]


def test_each_verb(chat, marks, tmp_path):
    edited = Marks(tmp_path / "edited")
    edit = {"type": "edit", "edited_action": {"name": "deploy", "args": {"text": str(edited)}}}
    for decision, status, said in [
        ({"type": "reject", "message": "Not today."}, "error", "Not today."),
        ({"type": "respond", "message": "Done by hand."}, "success", "Done by hand."),
        (edit, "success", "deployed"),
        ("approve", "success", "deployed"),
    ]:
        asked = chat.send(f"deploy {marks}")
        assert (asked.outcome, asked.actions, marks()) == ("interrupted", ["deploy"], [])
        turn = chat.decide(decision)
        assert (turn.outcome, turn.tools) == ("complete", [("deploy", status)])
        assert said in turn.text and len(turn.messages) == 1 and not turn.of("tool_start")
    assert marks() == edited() == ["deployed"]


def test_a_rejection_is_never_truthy(chat, marks):
    assert chat.send(f"confirm {marks}").of("interrupt")[0]["value"] == "Go ahead with marks?"
    assert chat.decide("reject").text == "Got: answer: False"
    assert chat.send("survey Why?").of("interrupt")[0]["form"]
    assert chat.decide("reject").text == "Got: answer: None"
    assert chat.send("older x").actions == ["older"]
    assert chat.decide("reject").text == "Got: ignore"
    assert marks() == []


def test_parallel_questions_get_their_own_answers(chat, marks, other):
    asked = chat.send(f"confirm {marks} & confirm {other}").of("interrupt")
    ids = {frame["value"]: frame["id"] for frame in asked}
    refused, allowed = ids["Go ahead with broken?"], ids["Go ahead with marks?"]
    first = chat.decide("reject", interrupt_id=refused)
    assert [frame["id"] for frame in first.of("interrupt")] == [allowed]
    assert chat.decide("approve", interrupt_id=allowed).outcome == "complete"
    assert (marks(), other()) == (["True"], [])


def test_an_abandoned_question_runs_nothing(chat, marks):
    chat.send(f"confirm {marks}")
    chat.cancel()
    turn = chat.send("recall")
    assert (turn.outcome, turn.text, marks()) == ("complete", "confirm | recall", [])


def test_an_old_approval_never_fires_again(chat, other):
    chat.send(f"deploy {other}")
    failed = chat.decide("approve")
    assert (failed.outcome, failed.tools) == ("error", [("deploy", "error")])
    assert chat.send(f"deploy {other}").outcome == "interrupted"
    assert chat.decide("reject").outcome == "complete"
    assert other() == ["deployed"]


def test_an_error_is_named_and_costs_one_turn(chat):
    assert "the model fell over" in chat.send("fail").error
    assert chat.send("recall").text == "fail | recall"


@pytest.mark.parametrize("before", [[], ["hello"]])
def test_stop_reaches_the_tool_and_rolls_the_message_back(chat, marks, before):
    for message in before:
        chat.send(message)
    turn = chat.begin(f"wait {marks}").wait_for("tool_start")
    until(marks)
    chat.cancel()
    assert (turn.wait().outcome, turn.tools) == ("cancelled", [("wait", "error")])
    if chat.source != "agui":  # we hang up, but ag-ui-langgraph lets a running tool finish
        until(lambda: marks() == ["started", "stopped"])
    marks.release()
    assert chat.send("recall").text == " | ".join([*before, "recall"])


def test_stop_at_any_moment_leaves_no_trace(chat, marks):
    moments = random.Random(9)
    chat.send("hello")
    for _ in range(6):
        turn = chat.begin(f"wait {marks}")
        time.sleep(moments.choice([0.001, 0.01, 0.1]) * moments.uniform(0, 5))
        chat.cancel()
        assert turn.wait().outcome == "cancelled"
    assert chat.send("recall").text == "hello | recall"
    marks.release()


def test_an_image_is_sent_once(chat):
    image = {"kind": "image", "data": "aGk=", "mime": "image/png"}
    assert chat.send("look", attachments=[image]).outcome == "complete"
    assert chat.send("recall").messages == ["look | recall"]
    assert "aGk=" in str(chat.request("state").result["values"]["messages"][0])


def test_steering_is_delivered(chat, marks):
    turn = chat.begin(f"wait {marks}").wait_for("tool_start")
    assert chat.request("steer", content="recall").refusal is None
    marks.release()
    assert (turn.wait().outcome, turn.messages[-1]) == ("complete", "wait | recall")


def test_rewind_works_or_is_refused(chat):
    for message in ("one", "two"):
        chat.send(message)
    if chat.source == "agui":
        assert chat.host.status["unsupported"] == ["rewind", "graph"]
        assert chat.request("rewind", turn=2).reason == "unsupported"
        assert chat.host.request("langstage/graph", {}).reason == "unsupported"
        return
    assert chat.request("rewind", turn=2, into=(fork := f"{chat.id}-fork")).refusal is None
    assert chat.send("recall", conversation=fork).text == "one | recall"
    assert chat.request("rewind", turn=2).refusal is None
    assert chat.send("recall").text == "one | recall"
    nodes = chat.host.request("langstage/graph", {}).result["nodes"]
    assert {"model", "tools"} <= {node["id"] for node in nodes}


def test_a_pause_survives_our_own_death(chat, marks):
    chat.send(f"deploy {marks}")
    chat.host.restart()
    assert chat.decide("approve").messages == ["Got: deployed"]
    assert (marks(), chat.send("recall").text) == (["deployed"], "deploy | recall")


def test_a_restart_of_the_remote_side(chat, marks):
    if chat.server is None:
        pytest.skip("a hosted agent has no remote side")
    if chat.source == "server":  # once a thread is deleted, `langgraph dev` saves no more pauses
        chat.server.stop()
        chat.server.start()
    chat.send("hello")
    paused = f"{chat.id}-paused"
    chat.send(f"confirm {marks}", conversation=paused)
    chat.server.stop()
    down = chat.send("lost")
    assert down.outcome == "error" and "could not be reached" in down.error
    assert str(chat.server.port) in down.error
    chat.server.start()
    assert chat.send("recall").text == "hello | recall"
    turn = chat.decide("approve", conversation=paused)
    if chat.source == "agui":  # this endpoint keeps its pauses in memory
        assert "no longer waiting" in turn.error and marks() == [], turn.frames
    else:
        assert (turn.outcome, marks()) == ("complete", ["True"]), turn.error
    assert chat.send("recall", conversation=paused).text == "confirm | recall"
