"""Times `@` completion, search and large files through the language server.

python -m benchmarks.files [--files 50000]

Search is compared with ripgrep, which must be on PATH.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.bench import ROOT, print_header
from benchmarks.timing import median_ms, report
from tests.tools.editor import Editor, capabilities, edit, read, result, script, span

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
    shutil.copy(ROOT / "tests/agents/scripted.py", root)
    shutil.copy(ROOT / "tests/tools/agents/coder.py", root)


def completion(editor):
    def complete(query):
        return lambda: editor.request("langstage/files", {"query": query}).result["files"]

    report("`@` completion: the first bare `@`", median_ms(complete("")))
    report(
        "`@` completion: a letter straight after, which waits for the list",
        median_ms(complete("o")),
    )
    medians = {query: median_ms(complete(query), RUNS) for query in QUERIES}
    report("`@` completion: median query", median(medians.values()))
    report("`@` completion: slowest query", max(medians.values()))


def search(editor, label):
    def turn():
        found = result(editor.send(script(("search_files", {"pattern": "needle"})), label))
        assert found.count("needle") >= 20

    def ripgrep():
        command = ["rg", "-n", "needle", "."]
        subprocess.run(command, cwd=editor.workspace, capture_output=True, check=True)

    pairs = [(median_ms(ripgrep), median_ms(turn)) for _ in range(RUNS)]
    theirs, ours = map(median, zip(*pairs, strict=True))
    report(f"A search turn, with {label} on `PATH`: {ours / theirs:.2f}x ripgrep alone", ours)


def large_file(editor):
    editor.open("big.txt", "".join(f"{number:099}\n" for number in range(2**19)))
    document = {"uri": editor.uri("big.txt"), "version": 0}
    change = {"range": span(2**18, 0, 2**18, 1), "text": "0"}

    def keystroke():
        params = {"textDocument": document, "contentChanges": [change]}
        editor.notify("textDocument/didChange", params)
        editor.request("langstage/rules", {})

    keystroke()
    report("50 MB buffer: a keystroke, and a request after it", median_ms(keystroke, 99))
    report("50 MB buffer: read_file turn", median_ms(lambda: result(editor.do(read("big.txt")))))
    proposing = edit("big.txt", f"{400_000:099}", "changed")
    report("50 MB buffer: edit_file turn, up to its diff", median_ms(lambda: editor.do(proposing)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=50_000)
    count = parser.parse_args().files
    if not shutil.which("rg"):
        sys.exit("Put ripgrep on PATH first.")
    with tempfile.TemporaryDirectory() as folder:
        root, state = Path(folder, "workspace"), Path(folder, "state")
        plant(root, count)
        print_header(f"{count:,} files", "ms")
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
