"""Runs this server and langstage-vscode by turns, over their real wires, on the same agent.

python -m benchmarks.peer [--rounds N] [--chart FILE.svg]
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import time
import venv
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks import bench
from benchmarks.bench import ROOT, finished, hosted, number
from benchmarks.chart import draw
from tests.support.hosts import LspHost, PeerHost

# Each measure's label, and its goal as a ratio to the peer.
MEASURES = {
    "tokens": ("Tokens a second, 5,000-token reply", 8),
    "short": ("Short turn, ms", 6),
    "turn200": ("Turn 200 with 1 KB prompts, ms", 14),
    "together": ("8 conversations of 1 s at once, s", 7.5),
    "answered": ("`initialize` or `ready`, s", 3),
    "first": ("Start to first reply, s", 1.2),
    "memory": ("Resident memory after 51 short turns, MB", 1.4),
    "memory after": ("Resident memory after all of these, MB", 1.4),
}


def peer_command():
    """The peer gets its own environment, with the same LangGraph as ours."""
    folder = ROOT / ".venv-peer"
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    if not folder.exists():
        venv.create(folder, with_pip=True)
    same = [f"{name}=={version(name)}" for name in ("langgraph", "langchain", "langchain-core")]
    subprocess.run([scripts / "pip", "install", "-q", "langstage-vscode", *same], check=True)
    return [str(scripts / "langstage-vscode-sidecar")]


def measure(kind, command):
    with hosted(kind=kind, command=command) as host:
        first = finished(host.begin("hello", "warm"))
        short = [finished(host.begin("hello", f"short{n}")) for n in range(50)]
        memory = bench.resident_mb(host)
        long = [finished(host.begin("tokens 5000", f"long{n}")) for n in range(9)]
        assert all(turn.text.count("word") == 5000 for turn in long)
        began = time.perf_counter()
        naps = [host.begin("nap", f"nap{n}") for n in range(8)]
        together = max(finished(turn).ended for turn in naps) - began
        deep = [finished(host.begin(prompt, "deep")) for prompt in bench.kilobyte_prompts(205)]
        return {
            "tokens": 5000 / median(turn.seconds for turn in long),
            "short": median(turn.seconds for turn in short) * 1000,
            "turn200": median(turn.seconds for turn in deep[-11:]) * 1000,
            "together": together,
            "answered": host.answered - host.spawned,
            "first": first.ended - host.spawned,
            "memory": memory,
            "memory after": bench.resident_mb(host),
        }


def measure_bare():
    with bench.project() as folder:
        env = {**os.environ, "PYTHONPATH": str(ROOT)}
        command = [sys.executable, "-m", "benchmarks.bare"]
        return json.loads(subprocess.check_output(command, cwd=folder, env=env))


def medians(rounds):
    return {name: median(figures[name] for figures in rounds) for name in rounds[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--chart", type=Path)
    arguments = parser.parse_args()
    compileall.compile_dir(ROOT / "langstage_lsp", quiet=1)  # as pip does for the peer
    command = peer_command()
    rounds = [
        (measure(LspHost, None), measure(PeerHost, command), measure_bare())
        for _ in range(arguments.rounds)
    ]
    ours, peer, bare = map(medians, zip(*rounds, strict=True))

    bench.print_header("Measure", "Ours", "Peer", "Bare `astream`", "Ratio", "Goal")
    bars = []
    for name, (label, goal) in MEASURES.items():
        size = name.startswith("memory")
        ratio = ours[name] / peer[name] if size or name == "tokens" else peer[name] / ours[name]
        limit = number(bare[name]) if name in bare else ""
        aim = f"at most {goal}x" if size else f"{goal}x"
        bench.print_row(label, number(ours[name]), number(peer[name]), limit, f"{ratio:.3g}x", aim)
        if not size:
            bars.append((label.partition(",")[0].replace("`", ""), ratio, goal))
    print(f"\nToken rate: {ours['tokens'] / bare['tokens']:.0%} of bare astream.")
    if arguments.chart:
        arguments.chart.write_text(draw(bars), encoding="utf-8")


if __name__ == "__main__":
    main()
