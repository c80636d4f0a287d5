"""Every kind of pause, answered line by line."""

import json

import pytest

WHOLE_EDIT = '{"edited_action": {"name": "deploy", "args": {"target": "db"}}}'


@pytest.fixture
def chat(run):
    return lambda agent, *lines: run("-a", agent, "--repl", typed="\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("agent", "lines", "deployed", "reply"),
    [
        ("graph", ["web", "approve"], ["web"], "Got: deployed web"),
        ("graph", ["web", ":decision reject too risky"], [], "too risky"),
        ("graph", ["web", "respond done by hand"], [], "Got: done by hand"),
        ("graph", ["web", 'edit {"target": "db"}'], ["db"], "deployed db"),
        ("graph", ["web", f":decision edit {WHOLE_EDIT}"], ["db"], "deployed db"),
        ("graph", ["web db", "accept"], ["db", "web"], "Got:"),
        ("graph", ["web db qa", "2 reject", '3 edit {"target": "x"}', "y"], ["web", "x"], "Got:"),
        ("graph", ["web", ":cancel", "hello"], [], "Hello."),
        ("staged", ["web", "approve", "no"], ["web"], "Got:"),
        ("per_call", ["web", 'edit {"target": "db"}'], ["db"], "deployed db"),
        ("static", ["web", "approve"], ["web"], "deployed web"),
        ("static", ["web", "reject", "hello"], [], "Hello."),
    ],
)
def test_only_what_was_approved_runs(chat, ran, agent, lines, deployed, reply):
    done = chat(f"approvals.py:{agent}", *lines)
    assert (done.returncode, sorted(ran())) == (0, deployed)
    assert reply in done.stdout and "editor" not in done.stderr


def test_a_line_that_is_no_clear_decision_decides_nothing(chat, ran):
    unclear = [
        "",
        "maybe",
        "yes but not yet",
        "7 approve",
        "always ask me",
        "respond",
        "edit {",
        "edit []",
    ]
    renaming = 'edit {"edited_action": {"name": "other", "args": {}}}'
    done = chat("approvals.py:graph", "web", *unclear, renaming)
    assert (done.returncode, ran()) == (2, [])
    assert done.stderr.count("Not decided.") == len(unclear)


@pytest.mark.parametrize(
    ("agent", "line", "resumed"),
    [
        ("plain", "approve", True),
        ("plain", "no", False),
        ("plain", "respond 42", "42"),
        ("plain", 'value {"a": [1]}', {"a": [1]}),
        ("legacy", "approve", [{"type": "accept", "args": None}]),
        ("legacy", "respond later", [{"type": "response", "args": "later"}]),
    ],
)
def test_the_agent_is_resumed_in_the_shape_in_which_it_asked(chat, agent, line, resumed):
    assert json.loads(chat(f"pauses.py:{agent}", "go", line).stdout) == resumed


def test_parallel_questions_are_decided_by_the_numbers_on_their_cards(chat, ran):
    done = chat("pauses.py:parallel", "go", "2 approve", "reject")
    (target,) = ran()
    assert f"2. The agent asks\nDeploy {target}?" in done.stderr


@pytest.mark.parametrize(
    ("lines", "answers"),
    [
        (
            ["", "v1", "3", "1", "1, Windows", "ten", "2.5", "y"],
            '{"name": "v1", "channel": "stable", "systems": ["Linux", "Windows"], "share": 2.5, '
            '"announce": true}',
        ),
        (
            ["no", "", "", "", ""],
            '{"name": "no", "channel": "beta", "share": 10, "announce": false}',
        ),
        (['respond {"share": 1}', 'respond {"name": "v2"}'], '{"name": "v2", "channel": "beta"'),
        (["v1", ":reject"], "The form was declined."),
    ],
)
def test_a_form_is_filled_in_a_question_at_a_time(chat, lines, answers):
    done = chat("langstage_lsp.demo.tools:graph", "form", *lines)
    assert done.returncode == 0 and answers in done.stdout


def test_a_pending_approval_is_asked_again_on_continue(chat, run, ran):
    assert chat("approvals.py:graph", "web").returncode == 2
    blocked = run("--continue", "-m", "hello", "--json")
    assert (blocked.returncode, json.loads(blocked.stdout)["type"]) == (2, "interrupt")
    done = run("--continue", typed="approve\n")
    assert (done.returncode, ran()) == (0, ["web"])
    assert "Approve deploy?" in done.stderr


def test_after_the_source_changes_a_question_can_only_be_dropped(chat, run, ran, workspace):
    chat("approvals.py:graph", "web")
    with (workspace / "approvals.py").open("a") as source:
        source.write("# changed\n")
    done = run("--continue", typed="approve\n:cancel\nhello\n")
    assert (done.returncode, done.stdout, ran()) == (0, "Hello.\n", [])
    assert "changed after it asked" in done.stderr


def test_always_allows_an_action_until_its_rule_is_revoked(chat, run, ran):
    done = chat("approvals.py:graph", "a", "always", "b", ":new", "c", "always workspace", ":rules")
    assert (done.returncode, ran()) == (0, ["a", "b", "c"])
    assert all(text in done.stderr for text in ("allowed by a rule", 'the conversation "a"'))
    assert chat("approvals.py:graph", "d").returncode == 0
    (rule,) = (row for row in run("rules").stdout.splitlines() if row.endswith("this workspace"))
    assert [run("rules", "--revoke", rule.split()[0]).returncode for _ in range(2)] == [0, 1]
    assert (chat("approvals.py:graph", "e").returncode, ran()) == (2, ["a", "b", "c", "d"])


def test_an_edit_is_shown_as_a_diff(chat, workspace):
    (workspace / "retry.py").write_text("def delay(attempt):\n    return 1\n")
    done = chat("writer.py:graph", "go", "approve")
    assert " def delay(attempt):\n-    return 1\n+    return 2**attempt\n" in done.stderr
    assert "2**attempt" in (workspace / "retry.py").read_text()
