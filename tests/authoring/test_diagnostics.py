import pytest

from tests.document.plain import PlainEditor
from tests.support.waiting import until

AGENT = """\
import json
from hand_built import chain
from helper import LIMIT

def answer(state):
    json.loads(state["messages"][-1].text)  # 🎉
    return {}

graph = chain(answer=answer)
"""


def marked(editor, path):
    """The text that each diagnostic underlines, with its message."""
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    found = until(lambda: editor.diagnostics(path))
    starts = [(one["range"]["start"], one["message"]) for one in found]
    return [(lines[start["line"]][start["character"] :], message) for start, message in starts]


def test_errors_stand_on_the_failing_line_until_fixed(launch, workspace):
    agent, helper = workspace / "agent.py", workspace / "helper.py"
    agent.write_text(AGENT)
    helper.write_text("\nimport missing_module\n")
    editor = launch("agent.py:graph", kind=PlainEditor)
    editor.send("1")
    assert marked(editor, helper) == [
        ("import missing_module", "ModuleNotFoundError: No module named 'missing_module'")
    ]

    helper.write_text("x = 1\nLIMIT = = 2\n")
    until(lambda: "SyntaxError" in marked(editor, helper)[0][1])
    assert marked(editor, helper)[0][0] == "LIMIT = = 2"
    helper.write_text("LIMIT = 2\n")
    until(lambda: not editor.diagnostics(helper))

    editor.send("not JSON")
    ((code, message),) = marked(editor, agent)
    assert code.startswith("json.loads(")
    assert message.startswith("JSONDecodeError")
    agent.write_text(AGENT.replace("json.loads", "str"))
    until(lambda: not editor.diagnostics(agent))

    agent.write_text("\ngraph = 7\n")
    until(lambda: marked(editor, agent)[0][0] == "graph = 7")


@pytest.fixture
def toml(launch, workspace):
    return launch(kind=PlainEditor).open(workspace / "langstage.toml", "")


def test_langstage_toml_is_checked_as_it_is_typed(toml):
    for text, expected in [
        ('debug = 1\n[agent]\nspek = "a"', {0: "true or false", 2: "Did you mean `agent.spec`"}),
        ("[agent]\nspec = ", {1: "Invalid value"}),
        ('\ufeff[agent]\r\nspec = "gone.py:graph"\r\n', {1: "there is no file"}),
        ('agent.spec = "echo.py:grpah"', {0: "echo.py has no `grpah`"}),
        ('\n[workspace]\nroot = ".."', {2: "must lie inside"}),
        ('[workflows.mine]\ntitle = "Mine"\nprompt = "{absent}"', {2: "no parameter"}),
        ('[agent]\nspec = "installed.module:graph"', {}),
        ('[agent]\nspec = "echo.py:graph"\n[configurable]\nany = 1', {}),
    ]:
        toml.change(lambda _, text=text: text)
        toml.at("hover")  # answered after the change has been checked
        found = {d["range"]["start"]["line"]: d["message"] for d in toml.diagnostics(toml.path)}
        assert found.keys() == expected.keys(), text
        assert all(part in found[line] for line, part in expected.items()), found


def test_a_broken_file_is_marked_without_being_open(launch, workspace):
    path = workspace / "langstage.toml"
    path.write_text("[agent]\nspek = 1\n")
    editor = launch(kind=PlainEditor)
    assert marked(editor, path)[0][0] == "spek = 1"
    path.write_text('[agent]\nspec = "echo.py"\n')
    assert editor.send("hi").outcome == "complete"
    assert not editor.diagnostics(path)


def test_completion(toml):
    for text, label, expected in [
        ("[ag|", "agent", "[agent]"),
        ("[|]", "configurable", "[configurable]"),
        ("[agent]\nsp|", "spec", "[agent]\nspec = "),
        ("debug = |", "true", "debug = true"),
        ("[agent]\nspec = |", "echo.py:graph", '[agent]\nspec = "echo.py:graph"'),
        ('[agent]\nspec = "|', "echo.py:graph", '[agent]\nspec = "echo.py:graph"'),
        ("agent.spec = 'e|x' # c", "echo.py:graph", "agent.spec = 'echo.py:graph' # c"),
    ]:
        toml.change(lambda _, text=text: text.replace("|", ""))
        *above, last = text.partition("|")[0].split("\n")
        items = {item["label"]: item for item in toml.at("completion", len(above), len(last))}
        assert toml.edited(toml.text, items[label]["textEdit"]) == expected
    toml.change(lambda _: "[configurable]\n")
    assert toml.at("completion", 1) == []


def test_hover_and_definition(toml, workspace):
    (workspace / "langgraph.json").write_text('{"graphs": {"named": "./bakery/agent.py:graph"}}')
    target = workspace / "bakery/agent.py"
    for spec in ("bakery/agent.py:graph", "bakery.agent:graph", "named"):
        toml.change(lambda _, spec=spec: f'[agent]\nspec = "{spec}"')
        place = toml.at("definition", 1, 10)
        assert place["uri"] == target.as_uri()
        assert target.read_text().splitlines()[place["range"]["start"]["line"]].startswith("graph")
    assert "Your agent" in toml.at("hover", 1, 2)["contents"]["value"]
    assert "`model`" in toml.at("hover", 0, 3)["contents"]["value"]
    assert toml.open(target).at("hover") is None
