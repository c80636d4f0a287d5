"""Where settings come from, and what a wrong one says."""

import json
import os

import pytest

from langstage_lsp.config.files import ConfigError
from langstage_lsp.config.settings import Overrides, resolve

TOML = '[agent]\nspec = "toml.py:graph"\n\n[configurable]\nteam = "blé"\n'


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("LANGSTAGE_")]:
        monkeypatch.delenv(name)


def settings(folder, toml=None, **layers):
    if toml is not None:
        (folder / "langstage.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())
    return resolve(Overrides(folder, **layers))


def test_each_source_beats_the_one_below_unless_it_is_empty(tmp_path, monkeypatch):
    def chosen(**layers):
        value = settings(tmp_path, TOML, **layers).values["agent_spec"]
        return value.value, value.source

    monkeypatch.setenv("LANGSTAGE_AGENT_SPEC", "")
    assert chosen(client={"agent_spec": ""}) == ("toml.py:graph", "langstage.toml")
    monkeypatch.setenv("LANGSTAGE_AGENT_SPEC", "env:graph")
    assert chosen() == ("env:graph", "env")
    client = {"agent_spec": "client:graph"}
    assert chosen(client=client) == ("client:graph", "client")
    assert chosen(client=client, flags={"agent_spec": "flag:graph"}) == ("flag:graph", "flag")
    assert "demo" in settings(tmp_path, client={"demo": "tools"}).source.target


def test_configurable_is_merged_by_key(tmp_path):
    merged = settings(tmp_path, TOML, client={"configurable": {"size": 2}}).configurable
    assert merged == {"team": "blé", "size": 2}


@pytest.mark.parametrize("saved", [TOML.encode("utf-8-sig"), TOML.replace("\n", "\r\n").encode()])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, saved):
    assert settings(tmp_path, saved) == settings(tmp_path, TOML)


MISTAKES = {
    '\n[agent]\nspec = "a.py:graph\n': "langstage.toml:3: Illegal character",
    '# spce\n[agent]\nspce = "a"': ":3: unknown key `agent.spce`. Did you mean `agent.spec`?",
    '[agnet]\nspec = "a"': "langstage.toml:1: unknown key `agnet`. Did you mean `agent`?",
    '[agent]\nspec = "a"\ndebug = true': "Did you mean `debug`?",
    'agent = "a.py:graph"': "`agent` must be a table",
    'debug = "false"': "`debug` must be true or false",
    '[workspace]\nroot = ".."': "langstage.toml:2: `workspace.root` must lie inside",
    '[workspace]\nroot = "absent"': "is not a folder",
    '[agent]\nspec = "a"\nurl = "http://localhost"': "set only one",
    f"configurable.a = {'[' * 5000}{']' * 5000}": "nest at most",
    "#" * 2**21: "at most 1 MB",
    TOML.encode("utf-16"): "save the file as UTF-8",
}


@pytest.mark.parametrize(("toml", "message"), MISTAKES.items(), ids=list(MISTAKES.values()))
def test_a_mistake_is_named(tmp_path, toml, message):
    with pytest.raises(ConfigError) as raised:
        settings(tmp_path, toml)
    assert message in str(raised.value)


def test_the_agent_runs_in_the_root_and_is_found_beside_the_file(launch, workspace):
    (workspace / "data").mkdir()
    toml = '[agent]\nspec = "fault_slow.py:graph"\n[workspace]\nroot = "data"\n'
    (workspace / "langstage.toml").write_text(toml)
    launch().send("note")
    assert (workspace / "data/ran.log").exists()


def test_configurable_fills_the_config_and_the_context(launch):
    options = {"configurable": {"team": "blue", "retries": 3, "other": 1, "thread_id": "mine"}}
    assert launch("configured.py:by_context", options=options).send("hi").text == "blue 3 north"
    host = launch("echo.py:graph", options=options)
    assert [host.send("hi", id).text for id in "ab"] == ["hi", "hi"]


def test_a_langgraph_project_needs_nothing_else(launch, workspace):
    package = workspace / "src/shop"
    package.mkdir(parents=True)
    (package / "tone.py").write_text("import os\nTONE = os.environ['TONE']")
    (package / "agent.py").write_text(
        "from hand_built import chain, returns\nfrom shop.tone import TONE\n"
        "graph = chain(answer=returns(TONE))"
    )
    (workspace / ".env").write_bytes('# tone\r\nexport TONE="très sec"\r\n'.encode("utf-8-sig"))
    graphs = {"shop": {"path": "./src/shop/agent.py:graph"}}
    project = {"dependencies": ["."], "graphs": graphs, "env": ".env"}
    (workspace / "langgraph.json").write_text(json.dumps(project))
    assert launch().send("hi").text == "très sec"

    graphs["echo"] = "./echo.py:graph"
    (workspace / "langgraph.json").write_text(json.dumps(project))
    assert "Pick one of shop, echo" in launch().send("hi").error
    assert "It has: shop, echo" in launch("shpo").send("hi").error
    assert launch("echo").send("hi", "new").text == "hi"


def test_a_langgraph_project_gets_a_store_that_lasts(launch, workspace):
    (workspace / "agent.py").write_text(
        "from hand_built import AIMessage, chain\n"
        "def note(state, *, store):\n"
        "    store.put(('notes',), state['messages'][-1].text, {'seen': True})\n"
        "    store.delete(('notes',), 'drop')\n"
        "    keys = sorted(item.key for item in store.search(('notes',)))\n"
        "    return {'messages': [AIMessage(' '.join(keys))]}\n"
        "graph = chain(note=note)"
    )
    (workspace / "langgraph.json").write_text('{"graphs": {"agent": "agent.py:graph"}}')
    host = launch()
    assert [host.send(word).text for word in ("one", "drop")] == ["one", "one"]
    assert host.restart().send("two", "c2").text == "one two"
