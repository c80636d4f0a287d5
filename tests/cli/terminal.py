"""A command in a tmux window, with a person's keys and a person's view of it."""

import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.hosts import TIMEOUT


class Terminal:
    def __init__(self, command, folder, environment, size=(100, 30)):
        self._scratch = tempfile.TemporaryDirectory()  # a socket's path must be short
        self._log = Path(self._scratch.name, "log")
        self._tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self._scratch.name}/socket"]
        script = f'trap : INT; read go; {shlex.join(command)}; echo "[exit $?]"; read end'
        subprocess.run(
            [*self._tmux, "new", "-d", f"-x{size[0]}", f"-y{size[1]}", "sh", "-c", script],
            cwd=folder,
            env={"LANG": "C.UTF-8", **environment},
            check=True,
        )
        self._ask("pipe-pane", f"cat > {self._log}")
        self.press("Enter")

    def text(self, *options):
        """The scrollback and the screen."""
        return self._ask("capture-pane", "-p", "-S", "-", *options).strip()

    def received(self):
        """Every byte that the terminal was sent."""
        self._wait(lambda: b"[exit " in self._log.read_bytes(), "the end of the log")
        return self._log.read_bytes()

    def type(self, text):
        self._ask("send-keys", "-l", "--", text)

    def press(self, *keys):
        self._ask("send-keys", *keys)

    def enter(self, text, then=None):
        self.type(text)
        self.press("Enter")
        return then and self.sees(then)

    def send(self, message, then):
        """Sends a message, and waits for the end of its turn."""
        self.enter(message, then)
        return self.prompts()

    def sees(self, text):
        self._wait(lambda: text in self.text(), text)
        return self.text()

    def prompts(self, line="›"):
        self._wait(lambda: self.text().rpartition("\n")[2] == line, f"the prompt {line}")
        return self.text()

    def exit_code(self):
        return int(self.sees("[exit ").rpartition("[exit ")[2].partition("]")[0])

    def close(self):
        self._ask("kill-server")
        self._scratch.cleanup()

    def _ask(self, *command):
        return subprocess.check_output([*self._tmux, *command], encoding="utf-8")

    def _wait(self, condition, what):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline, f"{what!r} never came:\n{self.text()}"
            time.sleep(0.05)
