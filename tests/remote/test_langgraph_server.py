"""What is particular to a LangGraph Server, against `langgraph dev`."""

import httpx
import pytest

from tests.remote.doubles import Relay, Web, blank
from tests.remote.servers import LangGraphServer
from tests.support.waiting import until


@pytest.fixture
def server(real):
    return real(LangGraphServer)


def threads_with(server, text):
    with httpx.Client(base_url=f"{server.url}/threads", trust_env=False) as client:
        ids = [one["thread_id"] for one in client.post("search", json={"limit": 1000}).json()]
        return [id for id in ids if text in client.get(f"{id}/state").text]


def test_a_dropped_connection_rejoins_and_sends_nothing_twice(connect, double, server, tmp_path):
    relay = double(Relay(server.port))
    host = connect(agent={"url": relay.url, "graph": "chores"})
    turn = host.begin(f"wait {tmp_path}/marks").wait_for("tool_start")
    relay.cut_at = b"waited"
    (tmp_path / "marks.go").touch()
    assert (turn.wait().messages, turn.tools) == (["Got: waited"], [("wait", "success")])
    assert relay.cut_at is None and relay.sent.count(b"/runs/stream ") == 1

    relay.cut_at = b"text/event-stream"  # before the run's id is known
    assert "cut short" in host.send(f"wait {tmp_path}/never").error
    assert relay.sent.count(b"/runs/stream ") == 2
    assert host.send("recall").text in ("wait | recall", "wait | wait | recall")


def test_a_run_that_outlived_us_is_stopped_by_the_next_turn(connect, server, tmp_path):
    host, marks = connect(agent={"url": server.url, "graph": "chores"}), tmp_path / "marks"
    host.begin(f"wait {marks}")
    until(marks.exists)
    assert host.restart().send("recall").text == "wait | recall"
    assert marks.read_text().split() == ["started", "stopped"]


def test_a_stale_answer_is_not_sent_and_delete_erases(connect, server, tmp_path):
    host = connect(agent={"url": server.url, "graph": "chores"})
    host.send(f"deploy {tmp_path}/broken")
    (thread,) = threads_with(server, str(tmp_path))
    approve = {"resume": {"decisions": [{"type": "approve"}]}}
    elsewhere = {"assistant_id": "chores", "command": approve}
    httpx.post(f"{server.url}/threads/{thread}/runs/wait", json=elsewhere, timeout=90)
    assert "no longer waiting" in host.decide("reject").error
    assert (tmp_path / "broken").read_text() == "deployed\n"

    host.send("hello")
    host.request("langstage/rewind", {"conversationId": "c1", "turn": 3, "into": "c2"})
    assert len(threads_with(server, str(tmp_path))) == 2
    for conversation in ("c1", "c2"):
        host.request("langstage/deleteConversation", {"conversationId": conversation})
    until(lambda: not threads_with(server, str(tmp_path)))


def test_other_kinds_of_graph(connect, server, workspace, tmp_path):
    def switch(graph):
        settings = f'agent = {{url = "{server.url}", graph = "{graph}"}}\nconfigurable.name = "Ada"'
        (workspace / "langstage.toml").write_text(settings)
        host.request("langstage/restartAgent", {})

    host = connect(agent={"url": server.url})
    assert "chores, pairs, quiz" in host.send("hello").error
    switch("nope")
    assert "nope" in host.send("hello", "nope").error
    switch("quiz")
    assert host.send("abc", "quiz").messages == ["cba"]
    switch("pairs")
    assert host.send("hi", "pairs").messages == ["As a pair.", "As a dict."]
    switch("workshop")
    assert host.send("hi", "workshop").messages == ["Hello Ada: 30 laps, []."]
    switch("static")
    assert host.send("shout a", "static").actions == ["tools"]
    assert host.decide("reject", conversation="static").outcome == "cancelled"
    assert host.send("shout b", "static").tools == []
    assert host.decide("approve", conversation="static").messages == ["Got: B"]


def test_a_spec_may_name_a_remote_graph(launch, double, server, workspace):
    web = double(Web(lambda request: (401, {}, request.headers["x-api-key"])))
    (workspace / "far.py").write_text(
        "from langgraph.pregel.remote import RemoteGraph\n"
        f"graph = RemoteGraph('chores', url='{server.url}')\n"
        f"locked = RemoteGraph('chores', url='{web.url}', api_key='secret-key')\n"
    )
    assert launch("far.py:graph").send("shout hi").messages == ["Got: HI"]
    turn = launch("far.py:locked").send("hello", "c2")
    assert "401" in turn.error and "secret-key" not in str(turn.frames)


def test_a_stream_that_just_stops_is_an_error(connect, double):
    elsewhere = double(Web())
    headers = {"Content-Type": "text/event-stream"}

    def answer(request):
        if request.path.endswith("/stream"):
            return 200, headers, "event: custom\ndata: 1\n\n"
        return blank(request)

    web = double(Web(answer))
    host = connect(agent={"url": web.url, "graph": "chores"})
    assert "cut the stream short" in host.send("first").error
    headers["Location"] = f"{elsewhere.url}/threads/1/runs/1/stream"
    assert host.send("second").outcome == "error"
    assert (web.heard.count("first"), web.heard.count("second"), elsewhere.requests) == (1, 1, [])
