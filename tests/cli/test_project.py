"""--version, --show-config and `init`."""

import json
import re
import tomllib

import pytest

from langstage_lsp.cli.output.secrets import masked


def test_version_names_the_runtime(run):
    assert re.match(r"langstage-lsp \d+\.\d+\.\d+ \(langgraph \d", run("--version").stdout)


def test_show_config_gives_each_value_with_its_source(run, workspace):
    (workspace / "langstage.toml").write_text('[agent]\nspec = "absent.py:graph"\n')
    done = run("--show-config", "--json", "--model", "a:b", LANGSTAGE_DEBUG="1")
    found = {k: (v["value"], v["source"]) for k, v in json.loads(done.stdout)["config"].items()}
    assert found["agent_spec"] == ("absent.py:graph", "langstage.toml")
    assert (found["model"], found["debug"]) == (("a:b", "flag"), (True, "env"))


def test_show_config_names_the_line_of_a_mistake(run, workspace):
    (workspace / "langstage.toml").write_text('[agent]\nspek = "a.py:graph"\n')
    done = run("--show-config")
    assert done.returncode == 1 and "langstage.toml:2" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_show_config_shows_no_secret(run, workspace, flags):
    (workspace / "langstage.toml").write_text("""
        agent.url = "http://localhost:1/?api_key=hunter2"
        storage.checkpoints = "postgresql://me:hunter2@localhost/db"
        [configurable]
        team = "blue"
        service = { headers = { Authorization = "hunter2" } }
    """)
    done = run("--show-config", *flags)
    assert "blue" in done.stdout and "@localhost/db" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    "setting",
    [
        {"OPENAI_API_KEY": "hunter2"},
        {"db": {"Password": ["hunter2"]}},
        {"access_tokens": ["hunter2"]},
        {"db": "host=localhost password='a hunter2' user=me"},
        {"mirrors": ["https://hunter2@localhost/repo"]},
        {"db": "postgresql+psycopg://me:p@ss/hunter2@localhost/db"},
        {"note": "use sk-proj-hunter2abc"},
        {"header": "Bearer hunter2hunter2"},
        {"id": "hunter2" * 4},
    ],
)
def test_a_secret_is_known_by_its_name_or_its_look(setting):
    assert "hunter2" not in json.dumps(masked(setting))


def test_ordinary_settings_are_left_readable():
    plain = {"max_tokens": 100, "author": "me", "model": "openai:gpt-5-mini", "use_auth": True}
    assert masked(plain) == plain


def test_init_writes_a_file_that_works_and_never_overwrites_it(run, workspace):
    assert run("init", "--agent", "echo.py:graph").returncode == 0
    again = run("init", "--agent", "other.py:graph")
    assert again.returncode == 0 and "left as it is" in again.stdout
    assert run("-m", "hi").stdout == "hi\n"


def test_init_with_no_agent_writes_only_comments(run, workspace):
    run("init")
    toml = tomllib.loads((workspace / "langstage.toml").read_text())
    assert toml == {"agent": {}, "configurable": {}}
    assert not (workspace / "agent.py").exists()


def test_the_starter_never_replaces_an_agent(run, workspace):
    (workspace / "agent.py").write_text("mine")
    assert run("init", "--starter").returncode == 1
    assert (workspace / "agent.py").read_text() == "mine"
    assert not (workspace / "langstage.toml").exists()
