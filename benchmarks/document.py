"""Times the chat document and the author's features, over plain LSP against the real server.

python -m benchmarks.document
"""

import itertools
import shutil
import time

from benchmarks.bench import ROOT, print_header, project
from benchmarks.timing import at_sizes, median_ms, report
from tests.document.plain import PlainEditor

FILES = 10_000
AGENT = "from langchain.agents import create_agent\n\ngraph = create_agent(model)\n"
MODULE = "".join(f"def function{n}(value):\n    return value * {n}\n\n\n" for n in range(50))
TURNS = {
    "{} tokens": ("mixed", 5_000),
    "A tool result of {} bytes": ("fetch", 1_000_000),
    "{} tool calls": ("calls", 100),
}

_marks = itertools.count()


def use(editor, spec):
    settings = {"langstage": {"agentSpec": spec}}
    editor.notify("workspace/didChangeConfiguration", {"settings": settings})


def shown(editor, text):
    while text not in editor.text[-200:]:
        time.sleep(0.0005)


def turn(editor, verb="mixed", amount=0):
    """From Send until the last word is in the buffer."""
    editor.say(f"{verb} {amount} {(word := f'bye{next(_marks)}')}")
    shown(editor, word.upper())


def graphs(editor):
    for spec in ("shapes.py:hooked", "shapes.py:long"):
        use(editor, spec)
        nodes = len(editor.request("langstage/graph", {}).result["nodes"])
        report(
            f"The graph, {nodes} nodes", median_ms(lambda: editor.request("langstage/graph", {}), 9)
        )


def turns(editor):
    def in_new_chat(verb, amount):
        return median_ms(lambda: turn(editor, verb, amount), before=editor.new_chat)

    def question(lines):
        editor.new_chat()
        return median_ms(lambda: editor.say(f"diff {lines} bye") or shown(editor, "*Code actions"))

    for agent, label in [("deep", ", deepagents"), ("graph", "")]:
        use(editor, f"shown.py:{agent}")
        turn(editor.new_chat())
        report(f"A short reply{label}", median_ms(lambda: turn(editor), 9))
        for case, (verb, size) in TURNS.items():
            at_sizes(case + label, (size, size * 10), lambda n, verb=verb: in_new_chat(verb, n))
    at_sizes("To the approval of a diff of {} lines", (2000, 20_000), question)


def long_chat(editor):
    def reopen():
        editor.close()
        editor.open(editor.workspace / "shown.py")
        editor.pick_to_open(next(title for title in editor.actions() if "Open" in title))
        editor.actions()

    editor.new_chat()
    while len(editor.text) < 1_000_000:
        turn(editor, "mixed", 20_000)
    report("A short reply, in a 1 MB chat", median_ms(lambda: turn(editor), 9))
    report("Code actions, in a 1 MB chat", median_ms(editor.actions, 9))
    report("Open a 1 MB conversation", median_ms(reopen, 3))


def authoring(editor):
    def agents():
        assert editor.request("langstage/agents", {}).result["agents"]

    def lenses(lines):
        editor.open(editor.workspace / f"lines{lines}.py", AGENT + MODULE * (lines // 200))
        return median_ms(lambda: editor.type("\n") or editor.at("codeLens"), 9)

    for number in range(FILES):
        (folder := editor.workspace / f"package{number // 100}").mkdir(exist_ok=True)
        (folder / f"module{number}.py").write_text(MODULE if number % 100 else AGENT + MODULE)
    first, again = median_ms(agents), median_ms(agents, 3)
    report(f"List the agents in {FILES:,} Python files, first / again", first, again)
    at_sizes("Code lenses in {} lines", (200, 5_000), lenses)
    editor.open(editor.workspace / "langstage.toml", '[agent]\nspec = "shown.py:graph"\n')
    checked = median_ms(lambda: editor.type("#") or editor.at("hover"), 9)
    report("Check langstage.toml after a key", checked)


if __name__ == "__main__":
    with project() as workspace:
        shutil.copy(ROOT / "tests/authoring/agents/shapes.py", workspace)
        editor = PlainEditor(workspace, workspace.parent / "state", [], {"PYTHONPATH": str(ROOT)})
        print_header("Case", "ms")
        try:
            editor.start()
            for benchmark in (graphs, turns, long_chat, authoring):
                benchmark(editor)
        finally:
            editor.kill()
