"""The listed workflows, the commands that their answers make, and the user's own workflows."""

import pytest

from langstage_lsp.cli.arguments import parse
from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.settings import Overrides, resolve
from langstage_lsp.workflows.catalog import catalog
from langstage_lsp.workflows.configured import RESERVED

OWN = """\
[workflows.explain]
title = "Explain a File"
prompt = "Explain {source} to {who} in {words} words on {topics}; jokes: {jokes}; {{kept}} {note}"

[workflows.explain.parameters]
source = { kind = "file", required = true }
who = { kind = "single_choice", options = ["a child", "a peer"], default = "a peer" }
words = { kind = "number", default = 100 }
topics = { kind = "multi_choice", options = ["cost, roughly", "speed"] }
jokes = { kind = "boolean", default = true }
note = { label = "100% optional" }
"""


def test_answers_become_a_command_that_runs(repo, open_editor, start, logged):
    (repo / "langstage.toml").write_text(OWN)
    editor = open_editor(agentSpec="reviewer.py:graph")
    listed = {w["name"]: w for w in editor.request("langstage/workflows", {}).result["workflows"]}
    assert list(listed) == [
        *("code-review", "pr-review", "ticket-review", "plan-review", "env-check", "init"),
        "explain",
    ]
    assert listed["explain"]["parameters"][-1]["options"][:3] == ["Standard", "Fast", "Refine 2"]

    def run(**params):
        done = start(argv=editor.request("langstage/command", params).result["argv"]).end()
        assert done.code == 0, done.err
        return logged("prompt")[-1]

    answers = {"source": "shop.py", "words": 2.5, "topics": ["cost, roughly", "speed"]}
    answers |= {"jokes": False, "note": "--yes {who}", "quality": "Fast"}
    prompt = run(name="explain", answers=answers)
    assert prompt.startswith(
        "Explain shop.py to a peer in 2.5 words on cost, roughly, speed; jokes: no; "
        "{kept} --yes {who}\n"
    )
    assert "total / 0" in prompt
    ticket = "--yes\n$(rm x) 'é'"
    assert ticket in run(name="ticket-review", answers={"ticket": ticket, "quality": "Fast"})
    assert "a $HOME b" in run(raw="ticket-review --fast 'a $HOME b'")
    assert "flags first" in run(raw="--capabilities read ticket-review --fast 'flags first'")
    assert editor.request("langstage/command", {"raw": "env-check"}).result["argv"][-2] == "run"


def test_the_clicked_repository_is_the_one_reviewed(workspace, git, open_editor, start, logged):
    git("init", "-q", "inner")
    (workspace / "inner" / "only.py").write_text("INNER = 1\n")
    params = {"name": "code-review", "folder": (workspace / "inner").as_uri(), "model": "a:b"}
    command = open_editor("reviewer.py:graph").request("langstage/command", params).result
    assert "--model=a:b" in command["argv"] and command["cwd"] == str(workspace)
    assert start(argv=command["argv"]).end().code == 0
    assert "+++ b/only.py" in logged("prompt")[0]


def test_bad_answers_are_refused(editor, workspace):
    for params in [
        {"name": "absent"},
        {"name": "plan-review"},
        {"name": "code-review", "answers": {"staged": True, "base": "main"}},
        {"name": "code-review", "answers": {"quality": "Refine 9"}},
        {"raw": "run 'unclosed"},
        {"raw": " "},
    ]:
        assert editor.request("langstage/command", params).reason == "badAnswer"
    long = {"name": "ticket-review", "answers": {"ticket": "x" * 200_000}}
    assert editor.request("langstage/command", long).reason == "tooLarge"
    assert editor.request("langstage/command", {}).refusal["code"] == -32602
    (workspace / "langstage.toml").write_text("[workflows.mine]\nprompt = 3\n")
    assert "langstage.toml:2" in editor.request("langstage/workflows", {}).refusal["message"]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("title =", "titel =", 2, "unknown"),
        ("prompt =", "description =", 1, "needs a `prompt`"),
        ("{who}", "{whom}", 3, "no parameter"),
        ('"number"', '"integer"', 8, "must be one of"),
        ("default = 100", 'default = "many"', 8, "must be a number"),
        (', options = ["cost, roughly", "speed"]', "", 9, "needs `options`"),
        ("note =", "model =", 11, "flags of `run`"),
        ("workflows.explain", "workflows.code-review", 1, "built in"),
        (
            "[workflows.explain]",
            "[workflows.ticket-review]\ncommand = []\n[workflows.explain]",
            2,
            "program",
        ),
    ],
)
def test_a_mistake_in_a_workflow_is_given_with_its_line(tmp_path, old, new, line, cause):
    (tmp_path / "langstage.toml").write_text(OWN.replace(old, new))
    with pytest.raises(ConfigError, match=cause) as raised:
        catalog(resolve(Overrides(tmp_path)))
    assert (raised.value.path.name, raised.value.line) == ("langstage.toml", line)


def test_no_parameter_can_be_hidden_by_a_flag_of_run():
    flags = parse(["run"]).parser._option_string_actions
    assert {flag[2:] for flag in flags if flag.startswith("--")} <= RESERVED
