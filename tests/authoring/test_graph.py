import pytest


def graph_of(host):
    call = host.request("langstage/graph", {})
    assert call.result, call.refusal
    return call.result


def edges(graph):
    return {(e["source"], e["target"], e["conditional"]) for e in graph["edges"]}


def source_line(workspace, graph, id):
    (place,) = [node["location"] for node in graph["nodes"] if node["id"] == id]
    (path,) = [path for path in workspace.glob("*.py") if path.as_uri() == place["uri"]]
    return path.read_text().splitlines()[place["range"]["start"]["line"]].strip()


@pytest.mark.parametrize(
    "spec", ["hand_built.py:nested", "hand_built.py:functional", "deep.py:planner"]
)
def test_every_node_that_runs_is_in_the_graph(launch, spec):
    host = launch(spec)
    graph = graph_of(host)
    ran = {frame["node"] for frame in host.send("hi").of("node_start") if "parent" not in frame}
    ids = {node["id"] for node in graph["nodes"]}
    assert len(ran) > 1
    assert ran <= ids
    assert {end for edge in edges(graph) for end in edge[:2]} == ids


def test_a_subgraph_is_a_node_that_holds_its_own(launch, workspace):
    graph = graph_of(launch("hand_built.py:nested"))
    inside = [node["name"] for node in graph["nodes"] if node.get("parent") == "team"]
    assert inside == ["__start__", "draft", "stamp", "__end__"]
    assert {("team", "review", False), ("team:draft", "team:stamp", False)} <= edges(graph)
    assert source_line(workspace, graph, "team:draft") == "async def node(state):"
    assert 'subgraph n1 ["team"]' in graph["mermaid"]


def test_routers_that_declare_no_targets(launch, workspace):
    graph = graph_of(launch("shapes.py:undeclared"))
    assert edges(graph) == {
        ("__start__", "check", False),
        ("check", "fix", True),
        ("check", "__end__", True),
        ("fix", "jump", False),
        ("jump", "check", True),
    }
    assert source_line(workspace, graph, "check").startswith("def step(")


def test_names_stay_text_in_mermaid(launch):
    assert graph_of(launch("shapes.py:labelled"))["mermaid"].splitlines() == [
        "graph TD",
        '    n0(["__start__"])',
        '    n1["end"]',
        '    n2["say #34;#60;b#62;#34;"]',
        '    n3(["__end__"])',
        "    n0 --> n1",
        '    n1 -.->|"yes"| n2',
        '    n1 -.->|"no"| n3',
        "    n2 --> n3",
    ]


def test_a_long_graph_keeps_all_its_edges(launch):
    assert len(graph_of(launch("shapes.py:long"))["edges"]) == 301


def test_library_nodes_lead_to_the_users_code(launch, workspace):
    graph = graph_of(launch("shapes.py:hooked"))
    assert source_line(workspace, graph, "tools") == "@tool"
    assert source_line(workspace, graph, "audit.before_model") == "@before_model"
