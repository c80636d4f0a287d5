"""Runs a shell command, which ends with its timeout, its turn or the agent."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO, Any

from attrs import frozen

from langstage_lsp.processes import kill_group, kill_tree
from langstage_lsp.protocol.effects import Effect, Verdict
from langstage_lsp.tools.buffers import unsaved, workspace
from langstage_lsp.tools.gate import Operation
from langstage_lsp.tools.limits import MAX_OUTPUT_CHARACTERS
from langstage_lsp.worker.approvals import Preview
from langstage_lsp.worker.stopping import Stopped, current_work
from langstage_lsp.workspace.files import FileProblem

DEFAULT_SECONDS = 120
MAX_SECONDS = 3600
_POLL_SECONDS = 0.005
# The command gets a process group of its own, which a watcher kills if this process dies.
_WATCHED = """
exec 3<&0 </dev/null
( (read -r line <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-
"""


@frozen
class Ran:
    """`code` is None if the command timed out."""

    output: str
    code: int | None
    truncated: bool


@frozen
class Command(Operation):
    capability = "command"

    command: str
    path: Path
    seconds: int

    def question(self) -> str:
        if not os.path.isdir(self.path):
            raise FileProblem(f"There is no folder {workspace().name(self.path)}.")
        return f"Run this command in {self.path}?{_unsaved_note()}"

    def preview(self) -> Preview:
        name, path = workspace().name(self.path), str(self.path)
        return Preview(Effect("command", name, path, command=self.command, ours=True))

    def run(self, verdict: Verdict | None) -> Ran:
        notes, process, output = _unsaved_note(), self._start(), _Output()
        reader = threading.Thread(target=output.read, args=[process.stdout], daemon=True)
        reader.start()
        try:
            code = _wait(process, self.seconds)
        finally:
            (kill_tree if process.poll() is None else kill_group)(process.pid)
            process.wait()
            if process.stdin:
                process.stdin.close()
        reader.join(1)  # a process that left the group may hold the pipe open
        if code is None:
            notes += f"\n[The command timed out after {self.seconds} s, and was stopped.]"
        if verdict and verdict.amended:
            notes += f"\n[The user changed the command to: {self.command}]"
        return Ran((output.text() + notes).strip("\n"), code, output.dropped > 0)

    def _start(self) -> subprocess.Popen[bytes]:
        how: dict[str, Any] = {
            "args": ["/bin/sh", "-c", _WATCHED, "sh", self.command],
            "stdin": subprocess.PIPE,
            "start_new_session": True,
        }
        if sys.platform == "win32":
            how = {"args": self.command, "stdin": subprocess.DEVNULL, "shell": True}
        try:
            return subprocess.Popen(
                cwd=self.path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **how
            )
        except (OSError, ValueError) as error:
            raise FileProblem(f"Cannot run the command: {error}.") from None


class _Output:
    """The start and the end of what a command prints."""

    def __init__(self) -> None:
        self.dropped = 0
        self._kept = bytearray()

    def read(self, stream: IO[bytes]) -> None:
        half = MAX_OUTPUT_CHARACTERS // 2
        with stream:
            while chunk := stream.read1(2**16):  # type: ignore[attr-defined]
                self._kept += chunk
                self.dropped += max(len(self._kept) - 2 * half, 0)
                del self._kept[half:-half]

    def text(self) -> str:
        half = MAX_OUTPUT_CHARACTERS // 2
        note = f"\n[Output truncated: {self.dropped} bytes are left out here.]\n"
        gap = note.encode() if self.dropped else b""
        return (self._kept[:half] + gap + self._kept[half:]).decode(errors="replace")


def _wait(process: subprocess.Popen[bytes], seconds: int) -> int | None:
    """It ends by itself when the turn is cancelled, which spares the agent a restart."""
    deadline, work = time.monotonic() + seconds, current_work.get()
    while process.poll() is None and time.monotonic() < deadline:
        if work and work.stopping:
            raise Stopped
        time.sleep(_POLL_SECONDS)
    return process.returncode


def _unsaved_note() -> str:
    tree = workspace()
    names = ", ".join(map(tree.name, unsaved(tree)[:10]))
    return names and f"\n[A command sees the saved files. These have unsaved changes: {names}]"
