"""An agent is resumed in the shape in which it asked, and only approved work runs."""

import json

import pytest


def edit(name="deploy", **args):
    return {"type": "edit", "edited_action": {"name": name, "args": args}}


def respond(**fields):
    return {"type": "respond", **fields}


def paused(host, prompt="web"):
    turn = host.send(prompt)
    assert turn.outcome == "interrupted", turn
    return turn


@pytest.mark.parametrize("agent", ["graph", pytest.param("per_call", marks=pytest.mark.latest)])
def test_each_verb_on_an_action(launch, ran, agent):
    host = launch(f"approvals.py:{agent}")
    [frame] = paused(host).of("interrupt")
    [action] = frame["action_requests"]
    assert (action["action"], action["args"]) == ("deploy", {"target": "web"})
    turn = host.decide({"type": "reject", "message": "not today"})
    assert (turn.tools, ran()) == ([("deploy", "error")], [])
    assert "not today" in turn.text

    paused(host)
    assert host.decide(edit(target="staging")).tools == [("deploy", "success")]
    paused(host)
    accepted = host.decide("accept")
    assert accepted.messages == ["Got: deployed web"]
    assert accepted.frames[0]["decisions"] == [{"type": "approve"}]
    assert ran() == ["staging", "web"]


def test_several_actions_take_one_decision_or_one_each(launch, ran):
    host = launch("approvals.py:graph")
    paused(host, "web db api")
    assert host.decide("reject", "approve", "reject").outcome == "complete"
    paused(host, "a b")
    assert host.decide("approve").outcome == "complete"
    assert sorted(ran()) == ["a", "b", "db"]


@pytest.mark.latest
def test_a_response_stands_in_for_the_result(launch, ran):
    host = launch("approvals.py:graph")
    paused(host)
    assert (host.decide(respond(message="by hand")).messages, ran()) == (["Got: by hand"], [])


def test_a_refused_decision_changes_nothing(launch, ran):
    host = launch("approvals.py:graph")
    pause = paused(host, "web db")
    deep = json.loads("[" * 200 + "]" * 200)
    refusals = [
        ("paused", host.send("yes")),
        ("badDecision", host.decide("approve", "approve", "approve")),
        ("badDecision", host.decide(edit("other", target="db"))),
        ("badDecision", host.decide("edit")),
        ("badDecision", host.decide("respond")),
        ("tooLarge", host.decide(edit(target=deep))),
        ("nothingPending", host.decide("approve", interrupt_id="another")),
        ("nothingPending", host.decide("approve", conversation="absent")),
    ]
    assert [(turn.reason, turn.frames) for _, turn in refusals] == [(r, []) for r, _ in refusals]
    assert refusals[0][1].refusal["data"]["interrupts"] == pause.of("interrupt")
    assert (host.decide("reject").outcome, ran()) == ("complete", [])


def test_a_verb_that_the_action_forbids_is_refused(launch):
    host = launch("approvals.py:strict")
    paused(host)
    assert host.decide(edit(target="db")).reason == "verbNotAllowed"


def test_an_approval_is_spent_though_the_tool_raises(launch, ran):
    host = launch("approvals.py:graph")
    paused(host, "broken")
    assert "fell over" in host.decide("approve").error
    assert host.decide("reject").reason == "nothingPending"
    assert (host.send("hello").messages, ran()) == (["Hello."], ["broken"])


def test_a_second_click_never_answers_the_next_question(launch, ran):
    host = launch("pauses.py:twice")
    [first] = paused(host).of("interrupt")
    clicks = [host.begin_decision("approve", interrupt_id=first["id"]) for _ in range(2)]
    assert [click.wait().outcome for click in clicks] == ["interrupted", "refused"]
    assert host.decide("approve", interrupt_id=first["id"]).reason == "nothingPending"
    assert ran() == []


def test_a_question_that_is_left_keeps_its_id(launch, ran):
    host = launch("pauses.py:parallel")
    ids = {frame["value"]: frame["id"] for frame in paused(host).of("interrupt")}
    turn = host.decide("approve", interrupt_id=ids["Deploy db?"])
    assert [frame["id"] for frame in turn.of("interrupt")] == [ids["Deploy web?"]]
    assert (host.decide("reject").outcome, ran()) == ("complete", ["db"])


ANSWERS = [
    ("pauses.py:plain", {"type": "approve"}, True),
    ("pauses.py:plain", {"type": "reject", "message": "no"}, False),
    ("pauses.py:plain", respond(value={"hue": 0}), {"hue": 0}),
    ("pauses.py:plain", respond(value=0), 0),
    ("pauses.py:legacy", {"type": "reject"}, [{"type": "ignore", "args": None}]),
    (
        "asking.py:single",
        edit("send_email", to="all"),
        [{"type": "edit", "args": {"action": "send_email", "args": {"to": "all"}}}],
    ),
    ("asking.py:form", respond(value={"lane": "beta"}), {"lane": "beta", "count": 2}),
    ("asking.py:form", {"type": "reject"}, None),
]


@pytest.mark.parametrize(("agent", "decision", "received"), ANSWERS)
def test_the_agent_receives(launch, agent, decision, received):
    host = launch(agent)
    paused(host)
    assert host.decide(decision).text == json.dumps(received)


def test_answers_that_do_not_fit_the_form_are_refused(launch):
    host = launch("asking.py:form")
    [frame] = paused(host).of("interrupt")
    assert frame["form"]["codeBlocks"] == [{"language": "sh", "value": "make release"}]
    wrong = {"lane": "dev", "notify": ["fax"], "count": True, "sure": "yes", "note": 1, "x": 1}
    for name, answer in [*wrong.items(), ("lane", None)]:
        refusal = host.decide(respond(value={"lane": "beta", name: answer})).refusal
        assert (refusal["data"]["reason"], name in refusal["message"]) == ("badDecision", True)
    assert host.decide("approve").reason == "verbNotAllowed"


@pytest.mark.latest
def test_a_response_schema_limits_the_answers(launch):
    host = launch("asking.py:boolean")
    assert paused(host).of("interrupt")[0]["allowed_decisions"] == ["approve", "reject"]
    assert host.decide("reject").text == "False"

    host = launch("asking.py:modelled")
    paused(host)
    assert host.decide(respond(value={"size": "M"})).reason == "badDecision"
    assert host.decide(respond(value={"size": "L"})).text == "Choice(size='L')"


@pytest.mark.latest
def test_an_edit_that_the_tool_cannot_take_is_refused(launch, ran):
    host = launch("approvals.py:per_call")
    paused(host)
    assert "target" in host.decide(edit(target=7)).refusal["message"]
    assert (host.decide("approve").outcome, ran()) == ("complete", ["web"])


@pytest.mark.parametrize("agent", ["after", "inside"])
def test_a_breakpoint_names_the_next_node(launch, agent):
    host = launch(f"asking.py:{agent}")
    assert paused(host).actions == ["ship"]
    turn = host.decide("reject")
    assert (turn.outcome, turn.messages) == ("cancelled", [])
    assert paused(host).messages == ["Planned."]
    assert host.decide("approve").messages == ["Shipped."]


def test_a_breakpoint_beside_a_question_is_not_passed_by_answering_that(launch, ran):
    host = launch("asking.py:beside")
    assert paused(host).actions == ["ship"]
    assert host.decide("approve").of("interrupt")[0]["value"] == "Deploy web?"
    assert (host.decide("reject").outcome, ran()) == ("complete", [])


def test_a_gate_that_is_loaded_by_path_counts_as_the_agents_source(launch, workspace):
    (workspace / "plugin.py").write_text(
        "from importlib import util\n"
        "spec = util.spec_from_file_location('gate', 'approvals.py')\n"
        "spec.loader.exec_module(gate := util.module_from_spec(spec))\n"
    )
    host = launch("plugin.py:gate.graph")
    paused(host)
    with (workspace / "approvals.py").open("a") as source:
        source.write("graph = create_agent(model, [deploy])\n")
    assert host.decide("reject").reason == "agentChanged"


def test_a_breakpoint_after_the_last_node_asks_nothing(launch):
    assert launch("asking.py:after_last").send("go").outcome == "complete"


def test_a_functional_agent_does_not_repeat_itself_when_resumed(launch, ran):
    host = launch("asking.py:functional")
    assert paused(host).messages == ["Before the question."]
    assert (host.decide("approve").messages, ran()) == (['"after"'], ["web"])


@pytest.mark.latest
def test_a_subagents_action_ends_inside_its_call(launch, ran):
    host = launch("deep_approvals.py:graph")
    paused(host)
    ends = host.decide("approve").of("tool_end")
    assert [(f["name"], f["status"], f.get("parent")) for f in ends] == [
        ("deploy", "success", "job"),
        ("task", "success", None),
    ]


def test_cancel_abandons_a_pause_and_tells_watchers(launch, ran):
    host = launch("approvals.py:graph")
    [frame] = paused(host).of("interrupt")
    watch = host.stream("langstage/watch", {"conversationId": "c1"})
    host.cancel()
    assert watch.wait_for("abandoned").frames[-1]["interrupt_ids"] == [frame["id"]]
    assert watch.tools == [("deploy", "error")]
    assert host.decide("approve", interrupt_id=frame["id"]).reason == "nothingPending"
    assert (host.send("hello").messages, ran()) == (["Hello."], [])


def test_a_queued_message_that_reaches_a_pause_is_refused(launch):
    host = launch("approvals.py:graph")
    first, second = host.begin("web"), host.begin("hello")
    assert (first.wait().outcome, second.wait().reason, second.frames) == (
        "interrupted",
        "paused",
        [],
    )


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("approvals.py", "graph = create_agent(model, [deploy])\n"),
        ("langstage.toml", "configurable.gate = false\n"),
    ],
)
def test_no_decision_reaches_an_agent_that_has_changed(launch, workspace, ran, file, text):
    host = launch("approvals.py:graph")
    paused(host)
    path = workspace / file
    before = path.read_text() if path.exists() else ""
    path.write_text(before + text)
    assert host.decide("reject").reason == "agentChanged"
    assert host.restart().decide("reject").reason == "agentChanged"
    path.write_text(before)
    assert (host.decide("reject").outcome, ran()) == ("complete", [])


def test_a_node_that_pauses_ends_only_when_it_is_resumed(launch):
    host = launch("approvals.py:graph")
    pause = paused(host)
    asking = pause.of("node_start")[-1]["node"]
    assert asking not in [frame["node"] for frame in pause.of("node_end")]
    assert host.decide("approve").of("node_end")[0]["node"] == asking
