"""What the benchmarks share: a scratch project, prompts and a table."""

import contextlib
import random
import shutil
import tempfile
from pathlib import Path

from tests.support.hosts import LspHost

ROOT = Path(__file__).parents[1]


@contextlib.contextmanager
def project():
    """A folder that holds `subject.py`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(ROOT / "benchmarks/agents", Path(scratch, "project"))
        shutil.copy(ROOT / "tests/agents/scripted.py", folder)
        yield folder


@contextlib.contextmanager
def hosted(agent="graph", kind=LspHost, command=None):
    """A host on its default settings, with empty storage in `host.state`."""
    with project() as folder:
        host = kind(folder, folder.parent / "state", ["--agent", f"subject.py:{agent}"])
        host.state, host.command = folder.parent / "state", command or host.command
        try:
            yield host.start()
        finally:
            host.kill()


def finished(turn, outcome="complete"):
    assert turn.wait().outcome == outcome, turn
    return turn


def kilobyte_prompts(count):
    """Random, so that they do not compress."""
    noise = random.Random(count)
    return [noise.randbytes(512).hex() for _ in range(count)]


def resident_mb(host):
    return sum(process.memory_info().rss for process in host.processes()) / 2**20


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*cells):
    print_row(*cells)
    print_row(*["---"] * len(cells))


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
