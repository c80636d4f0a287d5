"""Times the terminal front through its command line, in a pipe and in a pseudo-terminal.

Run: python benchmarks/terminal.py
"""

import os
import pty
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-P", "-m", "langstage_lsp"]
END = b"FINIS"
SIZES = (2_000, 20_000, 80_000)
SHAPES = ("mixed", "paragraph", "code", "list")

AGENT = r'''
import itertools
import re

from langchain.agents import create_agent

from tests.agents.scripted import Scripted

MIXED = """## A heading

Some **bold** prose with `code` and a [link](https://example.com), long enough to wrap in a
terminal, as a model writes it.

- one item
- another item

```python
def double(number):
    return number * 2
```

"""
SHAPES = {
    "mixed": ("", MIXED),
    "paragraph": ("", "Some **bold** prose with `code` and no break. "),
    "code": ("```python\n", "total = add(total, 1)  # one more\n"),
    "list": ("", "- an item with *some* words\n"),
}


def reply(messages):
    shape, size = messages[-1].text.split()
    opening, unit = SHAPES[shape]
    words = itertools.islice(itertools.cycle(re.findall(r"\S+\s*", unit)), int(size))
    return opening + "".join(words) + " FINIS"


graph = create_agent(Scripted(reply=reply))
'''


def whole_run(*args):
    def once():
        started = time.perf_counter()
        subprocess.run([*COMMAND, *args], check=True, capture_output=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(5))


class Repl:
    """A REPL on a terminal of 100 by 40, which takes output as fast as it comes."""

    def __init__(self):
        self.terminal, inner = pty.openpty()
        subprocess.run(["stty", "cols", "100", "rows", "40"], stdin=inner, check=True)
        started = time.perf_counter()
        command = [*COMMAND, "--agent", "long.py:graph", "--repl"]
        self.process = psutil.Popen(command, stdin=inner, stdout=inner, stderr=inner)
        os.close(inner)
        self.read_until(rb":help")
        self.start_up = time.perf_counter() - started

    def read_until(self, pattern):
        seen = b""
        while not re.search(pattern, seen, re.DOTALL):
            seen = seen[-2000:] + os.read(self.terminal, 1000)

    def turn(self, message):
        """Seconds from Enter to the last word, and the front's processor seconds."""
        started, used = time.perf_counter(), sum(self.process.cpu_times()[:2])
        os.write(self.terminal, f"{message}\r".encode())
        # Only a finished block is followed by the prompt being set up again.
        self.read_until(END + rb"(\x1b\[0m)?\r\n[^\n]*\x1b\[\?2004h")
        figures = time.perf_counter() - started, sum(self.process.cpu_times()[:2]) - used
        os.write(self.terminal, b":new\r")
        self.read_until(rb"new conversation")
        return figures


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = str(Path(__file__).resolve().parents[1])
        os.environ.update(LANGSTAGE_STATE_DIR=f"{folder}/state", PYTHONPATH=root, TERM="xterm")
        os.chdir(folder)
        Path("long.py").write_text(AGENT)
        for args in (["--version"], ["list"], ["--demo", "--message", "hi"]):
            print(f"{' '.join(args):34}{whole_run(*args) * 1000:7.0f} ms")
        piped = whole_run("--agent", "long.py:graph", "--message", "mixed 20000")
        print(f"{'--message, 20,000 tokens, piped':34}{piped * 1000:7.0f} ms")
        repl = Repl()
        try:
            print(f"{'--repl, to its prompt':34}{repl.start_up * 1000:7.0f} ms")
            repl.turn("mixed 100")
            short = statistics.median(repl.turn("mixed 10")[0] for _ in range(9))
            print(f"{'--repl, a turn of 10 tokens':34}{short * 1000:7.0f} ms\n")
            print("A reply in the REPL: seconds to its last word (the front's processor seconds)")
            print(f"{'tokens':10}" + "".join(f"{size:>16,}" for size in SIZES))
            for shape in SHAPES:
                cells = ["{:.2f} ({:.2f})".format(*repl.turn(f"{shape} {n}")) for n in SIZES]
                print(f"{shape:10}" + "".join(f"{cell:>16}" for cell in cells), flush=True)
        finally:
            repl.process.kill()
            repl.process.wait()
            os.chdir(root)


if __name__ == "__main__":
    main()
