"""Each example, through its real OpenAI client, against a server that follows a script."""

from pathlib import Path

import pytest

from tests.tools.completions import serving

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def model(environment):
    with serving() as server:
        environment.update(
            OPENAI_BASE_URL=server.url, OPENAI_API_KEY="unused", NO_PROXY="127.0.0.1"
        )
        yield server


def test_approval(run, model):
    model.script = iter([("delete_note", {"name": "travel"})])
    agent = ["-a", f"{EXAMPLES}/approval.py:graph", "--model", "openai:mock"]
    done = run(*agent, "--repl", typed="Forget the trip\napprove\n")
    assert (done.stdout, model.requests[0]["model"]) == ("Heard: Deleted travel.\n", "mock")
    assert "Approve delete_note?" in done.stderr


def test_deep_agent(run, model, workspace):
    steps = [
        ("write_todos", {"todos": [{"content": "Describe echo.py", "status": "in_progress"}]}),
        ("task", {"subagent_type": "reader", "description": "What is echo.py?"}),
        ("read_file", {"file_path": "/echo.py"}),
        None,
        ("write_file", {"file_path": "/NOTES.md", "content": "It echoes.\n"}),
        ("delete", {"file_path": "/echo.py"}),
    ]
    model.script = iter(steps)
    done = run("-a", f"{EXAMPLES}/deep_agent.py:graph", "--repl", typed="Go\napprove\nreject\n")
    assert done.returncode == 0 and done.stderr.count("Approve ") == 2
    assert "create_agent" in model.requests[4]["messages"][-1]["content"]
    assert (workspace / "NOTES.md").read_text() == "It echoes.\n"
    assert (workspace / "echo.py").exists()


def test_hand_built(run):
    done = run("-a", f"{EXAMPLES}/hand_built.py:graph", "--repl", typed="It fell\nhigh\n12\nyes\n")
    assert done.stdout == "Filed as **high**, affecting 12 users.\nMarked as urgent.\n"


def test_project(run, model):
    model.script = iter([("loaves_left", {"kind": "Rye"})])
    assert run("--workspace", EXAMPLES / "project", "-m", "Any rye?").stdout == "Heard: 4\n"
    assert "The Corner Bakery" in model.requests[0]["messages"][0]["content"]


def test_the_starter_that_init_writes(run, model):
    assert run("init", "--starter").returncode == 0
    assert "--model" in run("-m", "hi").stderr
    model.script = iter([("read_file", {"file_path": "langstage.toml"})])
    assert "agent.py:graph" in run("-m", "hi", "--model", "openai:mock").stdout
