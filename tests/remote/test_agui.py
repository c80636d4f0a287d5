"""The faults of ag-ui-langgraph, and endpoints that are not LangGraph at all."""

import httpx
import pytest

from tests.remote.doubles import Relay, Web
from tests.remote.servers import AguiServer

START, END = {"type": "RUN_STARTED"}, {"type": "RUN_FINISHED"}


def event(kind, **fields):
    return {"type": kind, **fields}


def said(text, id="m"):
    return event("TEXT_MESSAGE_CHUNK", messageId=id, delta=text)


def paused(*interrupts):
    return event("RUN_FINISHED", outcome={"type": "interrupt", "interrupts": list(interrupts)})


@pytest.fixture
def endpoint(connect, double):
    """endpoint.play(*events) sets what the next runs answer with."""
    web = double(Web())
    web.host = connect(agent={"agui_url": web.url})
    web.play = lambda *events: setattr(web, "answer", lambda _: [START, *events])
    web.last = lambda: web.requests[-1].json
    return web


def test_a_hosted_graph_keeps_its_limit_context_and_tools_key(connect):
    host = connect(agent={"spec": "adapters.py:workshop"}, configurable={"name": "Ada"})
    assert host.send("hi").messages == ["Hello Ada: 30 laps, []."]
    assert host.send("hi").messages == ["Hello Ada: 60 laps, ['saw']."]


def test_a_hosted_breakpoint(launch):
    host = launch("adapters.py:static")
    assert host.send("shout a").actions == ["tools"]
    assert host.decide("approve").messages == ["Got: A"]


def test_a_hosted_deep_agent_shows_its_diff(launch, workspace):
    (workspace / "wrapped.py").write_text(
        "from adapters import wrapped\n"
        "from deepagents import create_deep_agent\n"
        "from scripted import call\n"
        "from tool_users import calling\n"
        "model = calling(call('write_file', 'w', file_path='/a.txt', content='new'))\n"
        "graph = wrapped(create_deep_agent(model, interrupt_on={'write_file': True}))\n"
    )
    host = launch("wrapped.py:graph")
    assert "+new" in host.send("write").of("interrupt")[0]["action_requests"][0]["diff"]
    assert host.decide("approve").tools == [("write_file", "success")]


def test_branches_stay_apart_and_state_is_not_added_twice(connect, real):
    host = connect(agent={"agui_url": f"{real(AguiServer).url}/choir"})
    for _ in range(2):
        assert sorted(host.send("sing").messages) == ["a a a a", "b b b b"]
    state = host.request("langstage/state", {"conversationId": "c1"}).result
    assert (len(state["values"]["laps"]), state["values"]["tools"]) == (6, ["saw", "saw"])


@pytest.mark.parametrize("path", ["outcome", "terse"])
def test_an_adapter_without_raw_events(connect, real, tmp_path, path):
    host, marks = connect(agent={"agui_url": f"{real(AguiServer).url}/{path}"}), tmp_path / "marks"
    assert host.send("think").messages == ["Forty-two."]
    assert host.send(f"deploy {marks}").of("tool_start")[0]["args"] == {"text": str(marks)}
    assert host.decide("reject").tools == [("deploy", "error")]
    for decision, answer in [("reject", False), ({"type": "respond", "message": "0"}, "0")]:
        host.send(f"confirm {tmp_path}/other")
        assert host.decide(decision).messages == [f"Got: answer: {answer}"]
    host.send("survey Why?")
    assert host.decide("reject").text in ("Got: answer: None", "Got: answer: False")
    assert not marks.exists()


def test_an_answer_cannot_reach_another_question(connect, double, real, tmp_path):
    server = real(AguiServer)
    spy = double(Web(lambda request: forward(request.json)))

    def forward(body):
        reply = httpx.post(f"{server.url}/agent", json=body, timeout=90, trust_env=False)
        return 200, {"Content-Type": "text/event-stream"}, reply.text

    host = connect(agent={"agui_url": spy.url})
    host.send(f"confirm {tmp_path}/seen")
    body = spy.requests[0].json
    forward({**body, "resume": [{"interruptId": "", "status": "resolved", "payload": False}]})
    unseen = {"id": "u", "role": "user", "content": f"confirm {tmp_path}/unseen"}
    assert "Go ahead with unseen" in forward({**body, "messages": [unseen]})[2]
    host.decide("approve")
    assert not (tmp_path / "unseen").exists()


def test_a_dropped_connection_ends_the_turn(connect, double, real):
    relay = double(Relay(real(AguiServer).port))
    host = connect(agent={"agui_url": f"{relay.url}/agent"})
    relay.cut_at = b"RUN_FINISHED"
    assert "cut short" in host.send("hello").error
    assert relay.sent.count(b"POST ") == 1


def test_every_kind_of_event(endpoint):
    todo = {"content": "paint", "status": "pending"}
    endpoint.play(
        event("STATE_SNAPSHOT", snapshot={"todos": []}),
        event("STATE_DELTA", delta=[{"op": "add", "path": "/todos/-", "value": todo}]),
        event("REASONING_MESSAGE_CONTENT", messageId="r", delta="Hmm."),
        said("Let me "),
        event("TEXT_MESSAGE_CHUNK", delta="look."),
        event("TOOL_CALL_CHUNK", toolCallId="1", toolCallName="ls", parentMessageId="m", delta="{"),
        event("TOOL_CALL_CHUNK", delta='"all": true}'),
        event("SUBAGENT_STARTED", subagentRunId="s", name="helper", parentToolCallId="1"),
        {**said("Inside.", "inner"), "subagentRunId": "s"},
        event("TOOL_CALL_RESULT", messageId="t", toolCallId="1", content="a.py"),
        event("CUSTOM", name="progress", value=1),
        event("OF_THE_FUTURE"),
        END,
    )
    turn = endpoint.host.send("hello")
    assert (turn.outcome, turn.reasoning, turn.messages) == ("complete", "Hmm.", ["Let me look."])
    assert turn.of("todos")[-1]["todos"] == [todo]
    assert (turn.of("tool_start")[0]["args"], turn.tools) == ({"all": True}, [("ls", "success")])
    assert turn.of("content")[-1]["parent"] == "1"
    assert turn.of("custom")[0]["data"] == {"name": "progress", "value": 1}

    endpoint.play(said("Half"), event("RUN_ERROR", message="out of cheese"))
    assert "out of cheese" in endpoint.host.restart().send("again").error
    first, second = (request.json for request in endpoint.requests)
    assert (second["threadId"], second["state"]) == (first["threadId"], {"todos": [todo]})
    contents = [message["content"] for message in second["messages"]]
    assert contents == ["hello", "Let me look.", "a.py", "again"]

    endpoint.play(said("Half"))
    assert "cut the stream short" in endpoint.host.send("more").error
    endpoint.play(event("TEXT_MESSAGE_CONTENT", delta=5))
    assert "protocol does not allow" in endpoint.host.send("more").error


def test_a_message_that_was_turned_away_is_not_sent_later(endpoint):
    endpoint.answer = lambda _: (429, {}, "")
    endpoint.host.send("first")
    endpoint.play(END)
    endpoint.host.send("second")
    assert [message["content"] for message in endpoint.last()["messages"]] == ["second"]


def test_the_protocols_own_interrupts(endpoint):
    host = endpoint.host
    schema = {"type": "object", "properties": {"approved": {"type": "boolean"}, "editedArgs": {}}}
    edit = {"type": "edit", "edited_action": {"name": "rm", "args": {"path": "b"}}}
    for decision, payload in [
        ("approve", {"approved": True}),
        ("reject", {"approved": False}),
        (edit, {"approved": True, "editedArgs": {"path": "b"}}),
    ]:
        call = str(len(endpoint.requests))
        endpoint.play(
            event("TOOL_CALL_CHUNK", toolCallId=call, toolCallName="rm", delta='{"path": "a"}'),
            paused(
                {"id": "a", "reason": "tool_call", "toolCallId": call, "responseSchema": schema},
                {"id": "b", "reason": "confirmation", "message": "Sure?"},
            ),
        )
        action, plain = host.send("clean up").of("interrupt")
        assert (action["action_requests"][0]["args"], plain["value"]) == ({"path": "a"}, "Sure?")
        endpoint.play(event("TOOL_CALL_RESULT", toolCallId=call, content="ok"), END)
        assert host.decide(decision, interrupt_id=action["id"]).of("interrupt") == [plain]
        assert "resume" not in endpoint.last()  # the protocol takes all the answers at once
        assert host.decide("reject").outcome == "complete"
        assert endpoint.last()["resume"] == [
            {"interruptId": "a", "status": "resolved", "payload": payload},
            {"interruptId": "b", "status": "resolved", "payload": False},
        ]
    assert len({request.json["threadId"] for request in endpoint.requests}) == 1
