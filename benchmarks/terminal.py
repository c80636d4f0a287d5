"""Times the terminal front through its command line, in a pipe and in a pseudo-terminal.

python -m benchmarks.terminal [turns] [stored]
"""

import contextlib
import os
import pty
import re
import select
import subprocess
import sys
import termios

from benchmarks.bench import ROOT, finished, print_header, project
from benchmarks.timing import at_sizes, median_ms, report
from tests.support.hosts import LspHost

PROMPT = rb"\x1b\[\?2004h"  # which is set up again after each finished piece of output
TURNS = {
    "{} tokens of mixed markdown": ("mixed", 5_000),
    "{} tokens in one paragraph": ("paragraph", 5_000),
    "{} tokens in one code block": ("code", 5_000),
    "{} tokens in one list": ("list", 5_000),
    "A tool result of {} bytes": ("fetch", 1_000_000),
    "{} tool calls": ("calls", 100),
}


@contextlib.contextmanager
def scratch():
    """A server that has not been started. The commands share its project and its storage."""
    with project() as folder:
        env = {"PYTHONPATH": str(ROOT), "TERM": "xterm"}
        yield LspHost(folder, folder.parent / "state", ["--agent", "shown.py:graph"], env)


def piped(host, *args):
    how = {"cwd": host.workspace, "env": host.env, "capture_output": True, "check": True}
    return median_ms(lambda: subprocess.run([*host.command, *args], **how), 3)


class Repl(contextlib.AbstractContextManager):
    """On a terminal of 100 by 40, which takes output as fast as it comes."""

    def __init__(self, host, *args):
        self._terminal, inner = pty.openpty()
        termios.tcsetwinsize(inner, (40, 100))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
        command = [*host.command, *args]
        self._process = subprocess.Popen(command, cwd=host.workspace, env=host.env, **streams)
        os.close(inner)

    def __exit__(self, *_):
        self._process.terminate()
        with contextlib.suppress(OSError):
            self.sees(rb"(?!)")
        self._process.wait()
        os.close(self._terminal)

    def sees(self, pattern):
        seen = b""
        while not re.search(pattern, seen):
            assert select.select([self._terminal], [], [], 30)[0], f"It stopped at {seen}"
            seen = seen[-2000:] + os.read(self._terminal, 4096)

    def enter(self, line, until):
        os.write(self._terminal, f"{line}\r".encode())
        self.sees(until)

    def new(self):
        self.enter(":new", rb"new conversation")

    def turn(self, verb, amount, runs=3):
        """From Enter until the last word is printed for good."""
        ended = rb"BYE(\x1b\[0m)?\r\n[^\n]*" + PROMPT
        return median_ms(lambda: self.enter(f"{verb} {amount} bye", ended), runs, self.new)

    def question(self, lines):
        asked = median_ms(lambda: self.enter(f"diff {lines} bye", rb"Decide"), before=self.new)
        self.enter(":cancel", rb"nothing ran")
        return asked


def to_prompt(host, *args, showing):
    def start():
        stack.enter_context(Repl(host, *args)).sees(showing)

    with contextlib.ExitStack() as stack:
        return median_ms(start, 3, stack.close)


def turns():
    """Starting, and one turn in the REPL."""
    with scratch() as host:
        report("`--version`", piped(host, "--version"))
        report("`--demo --message hi`", piped(host, "--demo", "--message", "hi"))
        report("`--repl` to its prompt", to_prompt(host, "--demo", "--repl", showing=rb":help"))
        for agent, label in [("graph", ""), ("deep", ", deepagents")]:
            with Repl(host, "--agent", f"shown.py:{agent}", "--repl") as repl:
                repl.sees(PROMPT)
                repl.turn("mixed", 100)
                report(f"10 tokens{label}", repl.turn("mixed", 10, runs=15))
                for case, (verb, size) in TURNS.items():
                    if agent == "graph" or verb in ("mixed", "fetch", "calls"):
                        sizes = size, size * 10
                        at_sizes(case + label, sizes, lambda n, verb=verb: repl.turn(verb, n, 1))
                if agent == "graph":
                    at_sizes("To the approval of a diff of {} lines", (2000, 20_000), repl.question)


def stored():
    """Stored conversations, from starting the command."""
    with scratch() as host:
        try:
            host.start()
            for count in (200, 2000):
                for _ in range(count):
                    finished(host.begin("mixed 40 bye", f"turns-{count}"))
        finally:
            host.kill()
        at_sizes(
            "`--continue`, {} turns",
            (200, 2000),
            lambda n: to_prompt(host, "--continue", f"turns-{n}", showing=rb"BYE"),
        )
        at_sizes("`export`, {} turns", (200, 2000), lambda n: piped(host, "export", f"turns-{n}"))
    at_sizes("`list`, {} conversations", (100, 1000), listing)


def listing(count):
    with scratch() as host:
        try:
            host.start()
            for n in range(count):
                finished(host.begin("mixed 1 bye", f"c{n}"))
        finally:
            host.kill()
        return piped(host, "list")


if __name__ == "__main__":
    for benchmark in (turns, stored):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n{benchmark.__doc__}\n")
            print_header("Case", "ms")
            benchmark()
