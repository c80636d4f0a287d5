"""Times `@` completion, search and large files through the language server.

python benchmarks/files.py [--files 50000]

Search is compared with ripgrep, which must be on PATH.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(REPOSITORY))

from tests.tools.editor import Editor, capabilities, edit, read, result, script, span  # noqa: E402

WORDS = "core util model view test user order cache parse render index store queue auth".split()  # noqa: SIM905
QUERIES = ["", "o", "order", "order_cache_123", "rendr", "auth/store", "ustc49", "zzzz", "ooooooz"]
RUNS = 7


def plant(root, count):
    chance = random.Random(0)
    for number in range(count):
        folder = root.joinpath(*chance.choices(WORDS, k=3))
        folder.mkdir(parents=True, exist_ok=True)
        lines = [f"def {'_'.join(chance.choices(WORDS, k=3))}(): return {n}\n" for n in range(50)]
        lines += ["# needle\n"] * (number % (count // 20) == 0)
        (folder / f"{'_'.join(chance.choices(WORDS, k=2))}_{number}.py").write_text("".join(lines))
    (root / ".gitignore").write_text("*.log\nbuild/\n__pycache__/\n")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    shutil.copy(REPOSITORY / "tests/agents/scripted.py", root)
    shutil.copy(REPOSITORY / "tests/tools/agents/coder.py", root)


def timed(work, runs=1):
    """The median, in milliseconds."""
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


def show(what, milliseconds, note=""):
    print(f"{what:<52}{milliseconds:9.1f} ms  {note}")


def completion(editor):
    def complete(query):
        return lambda: editor.request("langstage/files", {"query": query}).result["files"]

    show("@ completion: first request, which lists the tree", timed(complete("")))
    medians = {query: timed(complete(query), RUNS) for query in QUERIES}
    show("@ completion: median query", statistics.median(medians.values()))
    show("@ completion: slowest query", max(medians.values()), repr(max(medians, key=medians.get)))


def search(editor, label):
    def turn():
        found = result(editor.send(script(("search_files", {"pattern": "needle"})), label))
        assert found.count("needle") >= 20

    def ripgrep():
        command = ["rg", "-n", "needle", "."]
        subprocess.run(command, cwd=editor.workspace, capture_output=True, check=True)

    pairs = [(timed(ripgrep), timed(turn)) for _ in range(RUNS)]
    theirs, ours = map(statistics.median, zip(*pairs, strict=True))
    show(
        f"search turn, with {label} on PATH",
        ours,
        f"{ours / theirs:.2f}x ripgrep's {theirs:.0f} ms",
    )


def large_file(editor):
    editor.open("big.txt", "".join(f"{number:099}\n" for number in range(2**19)))
    document = {"uri": editor.uri("big.txt"), "version": 0}
    change = {"range": span(2**18, 0, 2**18, 1), "text": "0"}

    def keystroke():
        params = {"textDocument": document, "contentChanges": [change]}
        editor.notify("textDocument/didChange", params)
        editor.request("langstage/rules", {})

    keystroke()
    show("50 MB buffer: a keystroke, and a request after it", timed(keystroke, 99))
    show("50 MB buffer: read_file turn", timed(lambda: result(editor.do(read("big.txt")))))
    proposing = edit("big.txt", f"{400_000:099}", "changed")
    show("50 MB buffer: edit_file turn, up to its diff", timed(lambda: editor.do(proposing)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    count = parser.parse_args().files
    if not shutil.which("rg"):
        sys.exit("Put ripgrep on PATH first.")
    with tempfile.TemporaryDirectory() as folder:
        root, state = Path(folder, "workspace"), Path(folder, "state")
        plant(root, count)
        print(f"{count} files")
        (only_git := Path(folder, "bin")).mkdir()
        (only_git / "git").symlink_to(shutil.which("git"))
        paths = {"ripgrep": os.environ["PATH"], "git": str(only_git), "neither": folder}
        for label, path in paths.items():
            arguments = ["--agent", "coder.py:graph"]
            editor = Editor(root, state, arguments, {"PATH": path}, capabilities=capabilities())
            try:
                editor.start().ready()
                search(editor, label)
                if label == "ripgrep":
                    completion(editor)
                    large_file(editor)
            finally:
                editor.kill()


if __name__ == "__main__":
    main()
