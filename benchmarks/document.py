"""Times the chat document and the author's features, over plain LSP against the real server.

Run: python -m benchmarks.document
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from tests.document.plain import PlainEditor

TESTS = Path(__file__).parents[1] / "tests"
TOKENS = 20_000
FILES = 10_000

AGENT = """
from langchain.agents import create_agent
from scripted import Scripted

def reply(messages):
    count, mark = messages[-1].text.split()
    return "a few words on a line\\n" * (int(count) // 6) + f"end-{mark}"

graph = create_agent(Scripted(reply=reply))
"""
MODULE = "".join(f"def function{n}(value):\n    return value * {n}\n\n\n" for n in range(50))


def report(name, work, runs=9):
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"{name:<58}{statistics.median(seconds) * 1000:9.1f} ms")


def turn(editor, tokens):
    mark = time.perf_counter_ns()
    editor.say(f"{tokens} {mark}")
    while f"end-{mark}" not in editor.text[-200:]:
        time.sleep(0.001)


def chat(editor):
    turn(editor.new_chat(), 0)
    report("Send to a short reply in the buffer", lambda: turn(editor, 0))
    report(f"Send to the end of {TOKENS:,} tokens", lambda: turn(editor, TOKENS), 3)
    report("  the same through langstage/message", lambda: editor.send(f"{TOKENS} x"), 3)
    while len(editor.text) < 1_000_000:
        turn(editor, TOKENS)
    report("Send to a short reply, in a 1 MB chat", lambda: turn(editor, 0))
    ((id,),) = editor.listed("id")[:1]
    report("  the same through langstage/message", lambda: editor.send("0 x", id))
    report("Code actions, in a 1 MB chat", editor.actions)

    def reopen():
        editor.close()
        editor.open(editor.workspace / "agent.py")
        editor.pick_to_open(next(title for title in editor.actions() if "Open" in title))
        editor.actions()

    report("Open a 1 MB conversation", reopen, 3)


def authoring(editor, workspace):
    def agents():
        assert editor.request("langstage/agents", {}).result["agents"]

    report("langstage/agents, in a small project", agents)
    for number in range(FILES):
        (folder := workspace / f"package{number // 100}").mkdir(exist_ok=True)
        (folder / f"module{number}.py").write_text(MODULE if number % 100 else AGENT + MODULE)
    report(f"langstage/agents, {FILES:,} Python files, first time", agents, 1)
    report("  again", agents, 3)
    for lines in (200, 5_000):
        editor.open(workspace / f"lines{lines}.py", AGENT + MODULE * (lines // 200))
        report(f"Code lenses, {lines:,} lines", lambda: editor.type("\n") or editor.at("codeLens"))
        report(f"Code actions, {lines:,} lines, unchanged", editor.actions)
    editor.open(workspace / "langstage.toml", '[agent]\nspec = "agent.py:graph"\n')
    report("Check langstage.toml after a key", lambda: editor.type("#") or editor.at("hover"))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        (workspace := Path(scratch, "project")).mkdir()
        for file in ("agents/scripted.py", "authoring/agents/shapes.py"):
            shutil.copy(TESTS / file, workspace)
        (workspace / "agent.py").write_text(AGENT)
        editor = PlainEditor(workspace, Path(scratch, "state"), [], None)
        try:
            editor.start()
            for spec in ("shapes.py:hooked", "shapes.py:long", "agent.py:graph"):
                settings = {"langstage": {"agentSpec": spec}}
                editor.notify("workspace/didChangeConfiguration", {"settings": settings})
                nodes = len(editor.request("langstage/graph", {}).result["nodes"])
                report(
                    f"langstage/graph, {nodes} nodes", lambda: editor.request("langstage/graph", {})
                )
            chat(editor)
            authoring(editor, workspace)
        finally:
            editor.kill()


if __name__ == "__main__":
    main()
