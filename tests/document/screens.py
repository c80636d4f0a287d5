"""Real Helix and Emacs in tmux, with the configuration that docs/other-editors.md gives."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import until

ROOT = Path(__file__).parents[2]


def documented(language):
    page = (ROOT / "docs/other-editors.md").read_text()
    (block,) = re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return block


def missing(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def program(package, name):
    found = subprocess.run([ROOT / "scripts/tool", package], capture_output=True, text=True)
    if found.returncode:
        missing(f"{package} could not be installed: {found.stderr}")
    return str(Path(found.stdout.strip(), name))


class Screen:
    def __init__(self, workspace, home, file, size=(110, 80)):
        if not shutil.which("tmux"):
            missing("tmux is not installed")
        command = self.configure(home)
        self._socket = f"langstage-test-{uuid.uuid4().hex}"
        self._env = {
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "COLORTERM": "truecolor",
            "LANGSTAGE_STATE_DIR": str(home / "state"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        }
        where = ["-x", str(size[0]), "-y", str(size[1]), "-c", str(workspace)]
        self.tmux("new-session", "-d", *where, *command, file)

    def tmux(self, *args):
        command = ["tmux", "-u", "-f", os.devnull, "-L", self._socket, *args]
        return subprocess.check_output(command, env=self._env, text=True)

    @property
    def text(self):
        return self.tmux("capture-pane", "-p")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def sees(self, pattern):
        return self.sees_that(lambda text: re.search(pattern, text, re.MULTILINE))

    def sees_that(self, condition):
        try:
            return until(lambda: condition(self.text))
        except AssertionError:
            raise AssertionError(f"The screen stayed at:\n{self.text}") from None

    def close(self):
        editor = psutil.Process(int(self.tmux("display-message", "-p", "#{pane_pid}")))
        started = [editor, *editor.children(recursive=True)]
        self.tmux("kill-server")
        for process in started:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


class Helix(Screen):
    def configure(self, home):
        (home / ".config/helix").mkdir(parents=True)
        (home / ".config/helix/languages.toml").write_text(documented("toml"))
        return [program("helix", "hx")]

    def connect(self):
        """Nothing on the screen says that the server has started, except what it marks."""
        self.sees("spec = ")
        self.write("x")
        self.sees("●")
        self.press("u")

    def write(self, text):
        self.press("i")
        self.sees(" INS ")
        self.type(text)
        self.press("Escape")
        self.sees(" NOR ")

    def pick(self, title):
        self.press("Space", "a")
        menu = self.sees(r"( Send\b.*\n(.*\n)*?)?.* New conversation")[0]
        above = menu[: re.search(rf" {title}\b", menu).start()]
        self.press(*["Down"] * above.count("\n"), "Enter")


class Emacs(Screen):
    def configure(self, home):
        (home / ".emacs.d").mkdir(parents=True)
        (home / ".emacs.d/init.el").write_text(documented("elisp"))
        return [program("emacs", "emacs"), "-nw", "--no-splash"]

    def connect(self):
        self.sees(r"\(Conf\[TOML\]")
        self.press("M-x")
        self.type("eglot")
        self.press("Enter")
        self.sees(r"\[eglot:")

    write = Screen.type

    def pick(self, title):
        self.press("C-c", "a")
        self.sees("Pick an action")
        self.type(title)
        self.press("Enter")
