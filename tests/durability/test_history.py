"""Rewind, fork, delete, and two windows on one workspace."""

import sqlite3
import time

import pytest

from langstage_lsp.conversations.locks import Locks
from tests.support.waiting import until


def stored(tmp_path):
    return b"".join(path.read_bytes() for path in (tmp_path / "state").rglob("*") if path.is_file())


def test_rewind_and_fork(remembering):
    host = remembering
    for prompt in ["a", "note b", "c", "d"]:
        host.send(prompt)
    watch = host.stream("langstage/watch", {"conversationId": "c1"})
    assert host.about("rewind", turn=4, into="fork").refusal is None
    assert host.about("rewind", turn=3).refusal is None
    assert watch.wait_for("rewound").frames[-1] == {"type": "rewound", "turn": 3}
    assert host.restart().send("x").text == "a|note b|x"
    assert host.about("watch").prompts == ["a", "note b", "x"]
    host.about("rewind", turn=1)
    assert host.send("y").text == "y"

    host.about("deleteConversation")
    assert host.send("e", "fork").text == "a|note b|c|e"
    host.about("rewind", "fork", turn=2, into="second")
    host.about("deleteConversation", "fork")
    assert host.send("f", "second").text == "a|f"


def test_rewind_drops_a_pause_and_can_return_to_after_an_abandoned_one(remembering, ran):
    host = remembering
    host.send("pay")
    host.cancel()
    host.send("pay again")
    assert host.about("rewind", turn=2).refusal is None
    assert host.decide("approve").reason == "nothingPending"
    assert (host.send("fine").text, ran()) == ("pay|fine", [])


def test_a_subgraphs_own_memory_is_rewound_too(launch):
    host = launch("memories.py:with_subgraph")
    assert [host.send("hi").text for _ in range(3)] == ["Call 1.", "Call 2.", "Call 3."]
    host.about("rewind", turn=3, into="fork")
    host.about("rewind", turn=2)
    assert [host.send("hi").text for _ in range(2)] == ["Call 2.", "Call 3."]
    assert host.send("hi", "fork").text == "Call 3."


def test_a_rewind_that_cannot_be_done_is_refused(launch):
    host = launch("fault_gated.py:graph")
    host.send("pay")
    host.decide("approve")
    host.send("other", "c2")
    for params in [{"turn": 2}, {"turn": 3}, {"turn": 1, "into": "c2"}, {"turn": 1, "into": "c1"}]:
        assert host.about("rewind", **params).reason == "badRewind"
    assert host.about("rewind", "absent", turn=1).reason == "unknownConversation"
    assert host.send("still").text == "pay|still"


def test_delete_leaves_no_trace_of_it_even_in_a_fork(launch, tmp_path):
    host = launch("echo.py:graph")
    host.send("shared")
    host.send("classified " * 50)
    host.about("rewind", turn=2, into="fork")
    running = host.begin("classified")
    watch = host.stream("langstage/watch", {"conversationId": "c1"})
    assert host.about("deleteConversation").refusal is None
    assert len(running.wait().outcomes) == 1
    assert watch.wait().refusal is None
    assert b"classified" not in stored(tmp_path)
    assert [host.send("x", id).text for id in ("c1", "fork")] == ["x", "shared|x"]


def test_an_agents_own_memory_is_erased_once_it_loads(launch, workspace):
    launch("own_saver.py:graph").send("secret")
    launch("echo.py:graph").about("deleteConversation")
    launch("own_saver.py:graph").ready()
    with sqlite3.connect(workspace / "memory.sqlite") as memory:
        until(lambda: memory.execute("SELECT count(*) FROM checkpoints").fetchone() == (0,))


@pytest.mark.parametrize("id", ["A", "a ", "../x", "\0", "\udc80", "é" * 200], ids=ascii)
def test_any_id_is_a_conversation_of_its_own(launch, id):
    host = launch("echo.py:graph")
    host.send("one", "a")
    assert host.send("two", id).text == "two"
    assert host.listed("id", "title") == [(id, "two"), ("a", "one")]


def test_a_second_window_follows_and_takes_its_turn(launch, workspace, ran):
    first, second = launch("fault_slow.py:graph"), launch("fault_slow.py:graph")
    turn = first.begin("waits")
    until(ran)
    watch = second.stream("langstage/watch", {"conversationId": "c1"})
    refused = [
        second.send("x"),
        second.about("steer", content="x"),
        second.about("deleteConversation"),
    ]
    assert [call.reason for call in refused] == ["busy"] * 3
    second.about("renameConversation", title="Renamed")
    (workspace / "go").touch()
    turn.wait()
    assert second.send("b").text == "waits|b"
    assert first.send("c").text == "waits|b|c"
    assert watch.wait_for("turn_end", 3).messages == ["waits", "waits|b", "waits|b|c"]
    assert first.listed("title") == [("Renamed",)]

    first.begin("drone").wait_for("content")
    first.kill()
    assert watch.wait_for("turn_end", 4).outcomes[-1] == "error"
    assert "langstage/conversationsChanged" in [n["method"] for n in second.notifications]


def test_a_window_that_only_checks_the_lock_makes_no_other_busy(launch, tmp_path):
    host = launch("echo.py:graph")
    host.send("one")
    host.listed("id")  # by now it has let go of the lock
    locks = Locks(next((tmp_path / "state").iterdir()))
    locks.take("c1")
    turn = host.begin("two")
    time.sleep(0.2)
    assert turn.outcome is None
    locks.close()
    assert turn.wait().text == "one|two"
