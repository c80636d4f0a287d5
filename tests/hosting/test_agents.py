"""Ordinary agents run unchanged, and each thing that they say is shown once."""

import pytest

# An agent, then each prompt with the messages that it must show.
DIALOGUES = {
    "echo.py:graph": {"one": ["one"], "two": ["one|two"]},
    "echo": {"one": ["one"]},
    "bakery.agent:graph": {"hi": ["Rye today."]},
    "bakery/agent.py:graph": {"hi": ["Rye today."]},
    "bakery/script.py:graph": {"hi": ["Rye today."]},
    "factories.py:uncompiled": {"one": ["Hello one"], "two": ["Hello one|two"]},
    "factories.py:asynchronous": {"one": ["Hello one"]},
    "forgetful.py:trimming": {"a": ["a"], "b": ["a|b"], "c": ["b|c"]},
    "forgetful.py:summarising": {
        "a": ["a from history"],
        "b": ["b from history"],
        "c": ["c from summary"],
    },
    "hand_built.py:mixed": {"hi": ["Hello.", "Two plus two.", "Bye."]},
    "hand_built.py:nested": {
        p: ["From the inside.", "Stamped.", "From the outside."] for p in "ab"
    },
    "hand_built.py:routed": {"bill?": ["Your bill is paid."]},
    "hand_built.py:functional": {"one": ["one"], "two": ["one|two"]},
    "hand_built.py:pydantic_state": {"a": ["Visit 1."], "b": ["Visit 2."]},
    "own_saver.py:graph": {"one": ["one"], "two": ["one|two"]},
    "providers.py:packed": {"2 + 3?": ["It is 5."]},
    "tool_users.py:shopper": {"pick": ["Got: picked pear"], "look": ["Got: pear"]},
    "shapes.py:no_messages": {"why": ["WHY"], "how": ["HOW"]},
    "shapes.py:numbers": {'{"a": 2, "b": 3}': ['```json\n{\n  "total": 5\n}\n```']},
    "shapes.py:renamed": {"one": ["one"], "two": ["one|two"]},
    "shapes.py:no_reducer": {"one": ["one"], "two": ["one|two"]},
    "shapes.py:dicts": {"a": ["Plain."], "b": ["Plain."]},
    "shapes.py:tuples": {"a": ["Tuple."], "b": ["Tuple."]},
    "shapes.py:nested_dicts": {"a": ["One."], "b": ["One."]},
    "shapes.py:copies": {"a": ["Said once."], "b": ["Said once."]},
    "shapes.py:wraps": {"a": ["From within."]},
    "shapes.py:repeats": {"a": ["Again.", "Again."]},
    "shapes.py:fanned": {"a": ["Done.", "Done."]},
    "shapes.py:unstreamed": {"a": ["All at once."]},
    "shapes.py:guarded": {"a": ["Safe."]},
    "shapes.py:text_in": {"stressed": ["desserts"]},
    "shapes.py:whole_history": {"one": ["one"], "two": ["one|two"]},
    "shapes.py:unserializable": {"one": ["one"], "two": ["one|two"]},
    "shapes.py:stored": {"a": ["From the store."]},
    "shapes.py:preconfigured": {"a": ["red 1"], "b": ["red 2"]},
    "shapes.py:own_async_saver": {"one": ["one"], "two": ["one|two"]},
    "shapes.py:classic": {"a": ["Got: On tax."], "b": ["Got: On tax."]},
    "shapes.py:canned": {"a": ["Orders only."], "b": ["Orders only."]},
    "shapes.py:strings": {"a": ["a"], "b": ["a+a+b"]},
    "shapes.py:plain_history": {"a": ["Reply 1."], "b": ["Reply 3."]},
    "shapes.py:few_shot": {"a": ["Ready."]},
    "shapes.py:logged": {"a": ["42"]},
    "shapes.py:cached": {"a": ["Kept."], "b": ["Kept."]},
    "shapes.py:judged": {"a": ["Got: 5"]},
    "shapes.py:sync_middleware": {"a": ["Got: 55"]},
    "shapes.py:managed": {"a": ["Managed."]},
}


@pytest.mark.parametrize("spec", DIALOGUES)
def test_dialogue(launch, spec):
    host = launch(spec)
    for prompt, expected in DIALOGUES[spec].items():
        turn = host.send(prompt)
        assert (turn.error, turn.messages) == ("", expected)


def test_a_tool_call_stands_between_the_text_around_it(launch):
    turn = launch("tool_users.py:calculator").send("2 + 3?")
    shown = [f for f in turn.frames if f["type"] in ("content", "tool_start", "tool_end")]
    assert [f.get("content") or f.get("args") or f["result"] for f in shown][:3] == [
        "Adding.",
        {"a": 2, "b": 3},
        "5",
    ]
    assert [f["node"] for f in turn.of("node_start")] == ["model", "tools", "model"]
    assert [f["id"] for f in turn.of("node_end")] == [f["id"] for f in turn.of("node_start")]


def test_a_nostream_model_shows_its_tools_and_not_its_text(launch):
    turn = launch("shapes.py:silent").send("2 + 3?")
    assert (turn.tools, turn.messages) == ([("add", "success")], [])


@pytest.mark.latest
def test_a_reply_that_middleware_checks_is_shown_only_as_checked(launch):
    host = launch("shapes.py:redacted")
    assert host.send("the team").messages == ["Write to the team"]
    assert host.send("team@example.com").messages == ["Write to [REDACTED_EMAIL]"]


def test_the_agents_own_model_streams_under_middleware(launch):
    assert launch("shapes.py:judged").send("go").of("content")[0]["content"] == "Got:"


def test_a_call_with_unreadable_arguments_is_shown_as_failed(launch):
    assert launch("shapes.py:garbled").send("go").tools == [("add", "error")]


def test_a_checkpointer_that_is_only_in_memory_is_replaced(launch):
    host = launch("shapes.py:saver_in_a_sync_factory")
    host.send("one")
    assert host.restart().send("two").text == "one|two"


def test_a_handoff_ends_its_call(launch):
    host = launch("shapes.py:handoff")
    for _ in range(2):
        turn = host.send("help")
        assert (turn.tools, turn.messages) == ([("hand_over", "success")], ["Second here."])


def test_what_a_tool_says_itself_is_nested_under_its_call(launch):
    turn = launch("shapes.py:modelled_tool").send("go")
    nested = [f["content"] for f in turn.of("content") if f.get("parent") == "s"]
    assert ("".join(nested), turn.messages) == ("Inner text.", ["Got: Inner text."])


def test_parallel_branches_keep_their_text_apart(launch):
    assert sorted(launch("hand_built.py:parallel").send("go").messages) == [
        "1 2 3 4 5",
        "a b c d e",
    ]


def test_parallel_subagents_each_name_their_own_call(launch):
    turn = launch("shapes.py:panel").send("ask")
    said = {}
    for frame in turn.of("content"):
        said[frame.get("parent")] = said.get(frame.get("parent"), "") + frame["content"]
    assert said == {"tax": "On tax.", "law": "On law.", None: "Both answered."}


@pytest.mark.parametrize("name", ["anthropic_style", "openai_style"])
def test_reasoning_is_kept_apart(launch, name):
    turn = launch(f"providers.py:{name}").send("2 + 2?")
    assert (turn.reasoning, turn.messages) == ("Two and two.", ["It is four."])


def test_the_stream_writer_and_odd_values_become_readable(launch):
    host = launch("fault_values.py:graph")
    for tool, text in {"raw_bytes": "PNG", "not_a_number": "nan", "surrogate": "caf"}.items():
        turn = host.send(tool)
        assert turn.tools == [(tool, "success")]
        assert text in turn.of("custom")[0]["data"]["value"]


def test_the_graphs_own_recursion_limit_holds(launch):
    assert "Recursion limit of 7" in launch("shapes.py:limited").send("spin").error


def test_text_that_does_not_fit_the_input_names_its_fields(launch):
    assert "a, b, total" in launch("shapes.py:numbers").send("two and three").error


def test_the_state_can_be_read(launch):
    host = launch("tool_users.py:shopper")
    host.send("pick")
    state = host.request("langstage/state", {"conversationId": "c1"}).result
    assert (state["values"]["item"], state["next"]) == ("pear", [])
    assert state["values"]["messages"][0]["content"] == "pick"


@pytest.mark.latest
def test_a_deep_agent_plans_and_delegates(launch):
    plans = launch("deep.py:planner").send("plan").of("todos")
    assert [[todo["status"] for todo in plan["todos"]] for plan in plans] == [
        ["in_progress", "pending"],
        ["completed", "in_progress"],
    ]
    turn = launch("deep.py:delegator").send("delegate", "c2")
    assert [(f["name"], f.get("parent")) for f in turn.of("tool_end")] == [
        ("add", "job"),
        ("task", None),
    ]
    assert turn.messages == ["Got: Got: 5"]


WRONG_SPECS = {
    "absent.py:graph": "There is no file",
    "absent:graph": "no module named 'absent'",
    "pauses.py:missing": "Its graphs: legacy, plain, confirm, twice, parallel",
    "pauses.py:EMAIL": "is a dict, not a graph",
    "pauses.py:asks": "returned a function",
    "tool_users.py:add": "not a graph",
    "scripted.py:call": "a factory can take only a config",
    "what is this": "path/to/agent.py:name",
    "broken.py:graph": "broken.py:2: ModuleNotFoundError: No module named 'no_such_package'",
}


def test_a_wrong_spec_names_the_cause(launch, workspace):
    (workspace / "broken.py").write_text("\nimport no_such_package\n")
    host = launch()
    for spec, cause in WRONG_SPECS.items():
        host.notify(
            "workspace/didChangeConfiguration", {"settings": {"langstage": {"agentSpec": spec}}}
        )
        assert cause in host.send("hi").error, spec
        assert cause in host.status["error"]["message"]


def test_files_named_like_modules_break_nothing(launch, workspace):
    for name in ["json", "types", "sqlite3", "langgraph", "langchain", "attrs"]:
        (workspace / f"{name}.py").write_text("raise RuntimeError('shadowed')\n")
    (workspace / "code.py").write_text("from echo import graph\n")
    assert launch("code.py:graph").send("hello").text == "hello"


def test_the_agent_finds_its_workspace_in_the_environment(launch, workspace):
    assert launch("configured.py:by_environment").send("where?").text == str(workspace.resolve())


def test_packages_that_are_left_out_of_the_start_import_whole_later(launch):
    assert launch("late_imports.py:graph").send("hi").text == "BaseUser get_client create_run"
