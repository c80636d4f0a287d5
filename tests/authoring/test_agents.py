import json

import pytest

from langstage_lsp.authoring.graphs import graphs_in

IMPORTS = """\
import re
import langchain.agents
from langgraph.func import entrypoint
from langgraph.graph import StateGraph
from deepagents import create_deep_agent as deep
"""
AGENT = "open('ran.log', 'w')\nfrom langchain.agents import create_agent\nbot = create_agent('m')\n"


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("b = StateGraph(S)\napp = b.compile(saver)", ["app"]),
        ("app: Graph = StateGraph[S](S).add_node(a).compile().with_config(x=1)", ["app"]),
        ("a = deep()\nb = langchain.agents.create_agent('m')", ["a", "b"]),
        ("from .parts import builder\ngraph = builder.compile()", ["graph"]),
        ("@entrypoint()\ndef flow(inputs): ...", ["flow"]),
        ("async def make(config):\n    agent = deep()\n    return agent", ["make"]),
        ("def make():\n    return deep()\ngraph = make()", ["graph"]),
        ("def make(model):\n    return deep(model)", []),
        ("try:\n    graph = deep()\nexcept KeyError:\n    pass", ["graph"]),
        ("if __name__ == '__main__':\n    graph = deep()", []),
        ("graph = deep()\ngraph = None", []),
        ("graph = re.compile('x')\nsql = query.compile()\nb = StateGraph(S)", []),
        ("answer = deep().invoke({})\n# graph = deep()", []),
        ("graph = deep(", []),
        ("graph = deep()" + ".with_config()" * 5000, []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_graphs_are_found_by_reading(source, names):
    assert [graph.name for graph in graphs_in(IMPORTS + source)] == names


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    for name in ("one.py", "src/two.py", ".hidden/no.py", "env/lib/no.py", "node_modules/no.py"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"\xef\xbb\xbf" + AGENT.replace("\n", "\r\n").encode())
    (root / "env/pyvenv.cfg").touch()
    graphs = {"second": "./src/two.py:bot", "third": "pkg:graph"}
    (root / "langgraph.json").write_text(json.dumps({"graphs": graphs}))
    return root


def test_agents_are_listed_without_running_anything(launch, project):
    host = launch(root=project)
    assert host.request("langstage/agents", {}).result["agents"] == [
        {"name": "second", "spec": "second"},
        {"name": "third", "spec": "third"},
        {"name": "bot", "spec": "one.py:bot"},
    ]
    (project / "one.py").write_text(AGENT.replace("bot", "helper"))
    assert host.request("langstage/agents", {}).result["agents"][-1]["spec"] == "one.py:helper"
    assert not (project / "ran.log").exists()


def test_our_clients_get_commands_that_they_carry_out(launch, project):
    host, uri = launch(root=project), (project / "src/two.py").as_uri()
    item = {"uri": uri, "languageId": "python", "version": 1, "text": "# unsaved\n" + AGENT}
    host.notify("textDocument/didOpen", {"textDocument": item})
    (lens,) = host.request("textDocument/codeLens", {"textDocument": {"uri": uri}}).result
    assert lens["range"]["start"]["line"] == 3
    assert lens["command"] == {
        "title": "Chat with this agent",
        "command": "langstage.chatWithAgent",
        "arguments": ["second"],
    }

    problem = {"range": lens["range"], "message": "Undefined name", "severity": 1, "source": "ruff"}
    params = {"textDocument": {"uri": uri}, "range": lens["range"]}
    call = host.request(
        "textDocument/codeAction", {**params, "context": {"diagnostics": [problem]}}
    )
    (action,) = call.result
    assert action["command"]["command"] == "langstage.attach"
    assert action["command"]["arguments"] == [
        {"kind": "diagnostics", "uri": uri, "diagnostics": [problem]}
    ]
