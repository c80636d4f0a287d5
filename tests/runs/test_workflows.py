"""`langstage-lsp run`, with no editor."""

import json
import os
import sys

import pytest

REVIEWER = ("--agent", "reviewer.py:graph", "--fast")


@pytest.mark.parametrize(("flags", "passes"), [(["--fast"], 1), ([], 2), (["--refine", "3"], 4)])
def test_only_the_last_pass_is_printed(review, logged, flags, passes):
    done = review("graph", *flags).end()
    assert (done.code, logged("said")) == (0, list(range(1, passes + 1)))
    assert done.out.startswith(f"Report {passes}.") and done.out.count("Report") == 1
    assert "+    return total / 0" in logged("prompt")[0]


def test_a_review_has_new_files_but_no_secrets_and_changes_nothing(review, repo, git, logged):
    (repo / "naïve new.py").write_text("FRESH = 1\n")
    (repo / ".env").write_text("KEY=hunter2\n")
    (repo / "server.pem").write_text("hunter2\n")
    git("add", "server.pem")
    git("config", "diff.external", "false")
    git("config", "color.ui", "always")
    before = git("status", "--porcelain", "--ignored"), (repo / ".git/index").read_bytes()
    done = review("graph", "--fast").end()
    (prompt,) = logged("prompt")
    assert "+FRESH = 1" in prompt and "naïve new.py" in prompt and "hunter2" not in prompt
    assert ".env" in done.err
    assert (repo / ".git/index").read_bytes() == before[1]
    assert git("status", "--porcelain", "--ignored") == before[0]


def test_staged_and_base_pick_their_changes(review, repo, git, logged):
    git("switch", "-qc", "topic")
    for name in ("committed", "staged"):
        git("commit", "-qm", "Step", "--allow-empty")
        (repo / f"{name}.py").write_text(f"{name.upper()} = 1\n")
        git("add", f"{name}.py")
    assert review("graph", "--fast", "--staged").end().code == 0
    assert review("graph", "--fast", "--base", "main").end().code == 0
    seen = [[word in p for word in ("COMMITTED", "STAGED", "/ 0")] for p in logged("prompt")]
    assert seen == [[False, True, False], [True, True, True]]


@pytest.mark.parametrize("words", ["--base main code-review", "--base init code-review"])
def test_a_workflows_own_flags_may_come_before_its_name(start, repo, git, logged, words):
    git("branch", "init")
    assert start("run", *words.split(), *REVIEWER).end().code == 0
    assert f"changes since {words.split()[1]}" in logged("prompt")[0]


def test_a_repository_with_no_commit_is_all_new(start, workspace, git, logged):
    git("init", "-q")
    assert start("run", "code-review", *REVIEWER).end().code == 0
    assert "+++ b/reviewer.py" in "".join(logged("prompt"))


def test_no_changes_is_no_review(review, logged):
    done = review("graph", "--staged").end()
    assert (done.code, done.out, logged("prompt")) == (0, "", [])
    assert "no changes" in done.err


def test_a_large_diff_is_split_and_every_part_is_reported(review, repo, logged):
    lines = [f"value_{n} = {n}" for n in range(15_000)]
    (repo / "big.py").write_text("\n".join(lines))
    done = review("graph", "--fast").end()
    prompts = logged("prompt")
    assert len(prompts) > 2 and logged("said") == [1] * len(prompts)
    assert [x[1:] for p in prompts for x in p.split("\n") if x.startswith("+value_")] == lines
    assert done.out.count("Report 1.") == len(prompts)


def test_a_failed_check_still_prints_the_draft(review):
    done = review("failing").end()
    assert done.code == 1 and "out of credit" in done.err
    assert "Unfinished" in done.out and "Report 1." in done.out


def test_the_agent_gets_the_model_and_capabilities_but_not_the_socket(review, sock):
    done = review("configured", "--fast", LANGSTAGE_SOCKET=sock).end()
    assert json.loads(done.out) == {"model": None, "capabilities": ["read"], "socket": None}
    done = review("configured", "--fast", "--model", "a:b", "--capabilities", "command").end()
    assert json.loads(done.out)["model"] == "a:b"
    assert json.loads(done.out)["capabilities"] == ["read", "command"]


def test_the_editor_tools_cannot_write_in_a_review_even_with_yes(review, repo):
    done = review("writer", "--fast", "--yes").end()
    assert "`edit` capability" in done.out and "/ 0" in (repo / "shop.py").read_text()


def test_with_no_terminal_nothing_is_approved_unless_yes(review, logged, sock):
    done = review("gated", "--fast", LANGSTAGE_SOCKET=sock).end()
    assert (done.code, done.out, logged("ran")) == (2, "", [])
    done = review("twice", "--fast", "--yes", "--json").end()
    assert (done.code, sorted(logged("ran"))) == (0, ["lint", "tests"])
    assert json.loads(done.out.splitlines()[-1])["content"].startswith("Report 1.")


@pytest.mark.parametrize("agent", ["pauses.py:plain", "asker.py:form"])
def test_yes_never_invents_an_answer(start, agent):
    done = start("--agent", agent, "--message", "go", "--yes").end()
    assert (done.code, done.out.strip()) == (2, "")


def test_a_pull_request_is_read_through_gh(start, repo, tmp_path, logged):
    gh = tmp_path / "bin" / "gh"
    gh.parent.mkdir()
    gh.write_text(
        '#!/bin/sh\n[ "$3" = 7 ] || { echo "no such pull request" >&2; exit 1; }\n'
        '[ "$2" = view ] && echo \'{"title": "Half price"}\' || git diff\n'
    )
    gh.chmod(0o755)
    path = f"{gh.parent}{os.pathsep}{os.environ['PATH']}"
    assert start("run", "pr-review", "#7", *REVIEWER, PATH=path).end().code == 0
    assert all(text in logged("prompt")[0] for text in ("Half price", "total / 0"))
    done = start("run", "pr-review", "8", *REVIEWER, PATH=path).end()
    assert done.code == 1 and "no such pull request" in done.err


def test_a_ticket_is_text_a_file_or_an_id(start, workspace, logged):
    fetch = [sys.executable, "-c", "import sys; print('Fetched', sys.argv[1])", "{id}"]
    toml = f"[workflows.ticket-review]\ncommand = {json.dumps(fetch)}\n"
    (workspace / "langstage.toml").write_text(toml)
    (workspace / "ticket.md").write_bytes(b"\xef\xbb\xbfFrom\r\na file\r\n")
    for ticket in ("Prices are wrong", "ticket.md", "$(id);SHOP-1"):
        assert start("run", "ticket-review", ticket, *REVIEWER).end().code == 0
    inputs = [prompt.split("```\n")[1] for prompt in logged("prompt")]
    assert inputs == ["Prices are wrong\n```", "From\na file\n```", "Fetched $(id);SHOP-1\n```"]


def test_a_plan_is_sent_with_its_path_and_line_numbers(start, workspace, logged):
    (workspace / "plan.md").write_text("# Plan\nRewrite it all.\n")
    assert start(*REVIEWER[:2], "run", "--fast", "plan-review", "plan.md").end().code == 0
    assert "plan.md" in logged("prompt")[0] and "2\tRewrite it all." in logged("prompt")[0]


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("nonsense", 64, "code-review"),
        ("code-review --refine 6", 64, "--refine"),
        ("code-review --refine 2 --fast", 64, "--fast"),
        ("code-review --staged --base main", 64, "only one"),
        ("code-review --capabilities root", 64, "read, edit"),
        ("code-review --base=--output=x", 1, "not a branch"),
        ("code-review --repo /", 1, "not a git repository"),
        ("--bass code-review", 64, "--bass"),
        ("plan-review", 64, "file"),
        ("plan-review absent.md", 1, "absent.md"),
        ("pr-review seven", 1, "number or URL"),
        ("ticket-review SHOP-1", 1, "workflows.ticket-review"),
    ],
)
def test_bad_input_names_its_cause(start, repo, words, code, cause):
    done = start("run", *words.split(), "--demo").end()
    assert (done.code, done.out) == (code, "") and cause in done.err


@pytest.mark.parametrize("words", ["--demo run ticket-review", "run --demo ticket-review"])
def test_a_bare_demo_flag_may_come_first(start, words):
    done = start(*words.split(), "Prices are wrong", "--fast").end()
    assert done.code == 0 and "Prices are wrong" in done.out


def test_init_and_the_environment_check(start, workspace):
    done = start("run", "env-check").end()
    assert done.code == 1 and "No agent is configured" in done.out
    assert start("run", "init", "--agent", "echo.py:graph").end().code == 0
    done = start("run", "env-check").end()
    assert done.code == 0 and "echo.py:graph loads" in done.out and "git version" in done.out
