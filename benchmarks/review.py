"""Times `run code-review` on diffs of several sizes, with an editor watching at the socket.

python -m benchmarks.review
The agent replies at once with one finding, so the figures are our own cost.
"""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.bench import number, print_header, print_row
from benchmarks.timing import median_ms
from tests.support.hosts import LspHost
from tests.support.waiting import until

SIZES = ((1, 10), (100, 100), (2_000, 100), (1, 200_000))  # files, and new lines in each
REPEATS = 3
AGENT = r"""
import uuid

from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph


def review(_):
    finding = f'{{"path": "f0.py", "line": 1, "message": "{uuid.uuid4()}"}}'
    return {"messages": [AIMessage(f"```json\n[{finding}]\n```")]}


graph = StateGraph(MessagesState).add_node(review).add_edge(START, "review").compile()
"""


def measure(scratch, files, lines):
    repo, socket = scratch / "repo", str(scratch / "editor.sock")
    subprocess.run(["git", "init", "-q", repo], check=True)
    (scratch / "agent.py").write_text(AGENT)
    for file in range(files):
        text = "".join(f"total_{file}_{n} = add(price, tax, {n})\n" for n in range(lines))
        (repo / f"f{file}.py").write_text(text)
    editor = LspHost(repo, scratch / "state", options={"socket": socket}).start()
    command = [*editor.command, "run", "code-review", "--agent", scratch / "agent.py"]

    def published():
        method = "textDocument/publishDiagnostics"
        return [note["params"] for note in editor.notifications if note["method"] == method]

    def once():
        before = len(published())
        subprocess.run(
            [*command, "--approval-socket", socket],
            cwd=repo,
            env=editor.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
        until(lambda: len(published()) > before)

    try:
        ms = median_ms(once, REPEATS)
    finally:
        editor.kill()
    megabytes = sum(map(os.path.getsize, repo.glob("*.py"))) / 1e6
    parts = len(published()[-1]["diagnostics"])
    print_row(files, files * lines, f"{megabytes:.1f}", parts, number(ms))


if __name__ == "__main__":
    print_header("Files", "Lines", "MB", "Parts", "From start to report, ms")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), *size)
