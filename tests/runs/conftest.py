import contextlib
import json
import os
import pty
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from tests.support.hosts import TIMEOUT, LspHost
from tests.support.waiting import until


class Editor(LspHost):
    def told(self, method):
        return [note["params"] for note in self.notifications if note["method"] == method]

    def link(self, state):
        (link,) = until(
            lambda: [x for x in self.told("langstage/link")[-1:] if x["state"] == state]
        )
        return link

    def runs(self):
        listed = self.request("langstage/conversations", {}).result["conversations"]
        return [one for one in listed if one.get("kind") == "run"]

    def run(self, state):
        """The latest run's id, once it is in this state."""
        return until(lambda: [x for x in self.runs()[:1] if x["state"] == state])[0]["id"]

    def watch(self, id):
        return self.stream("langstage/watch", {"conversationId": id})

    def transcript(self, id):
        return self.request("langstage/watch", {"conversationId": id})

    def answer(self, id, interrupt, decision):
        return self.begin_decision(decision, conversation=id, interrupt_id=interrupt["id"])

    def question(self):
        id = self.run("paused")
        return id, self.transcript(id).of("interrupt")[-1]


class Command:
    """A started command. At a `terminal`, all three of its streams are one."""

    def __init__(self, argv, cwd, env, terminal):
        self._screen = bytearray()
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        }
        if terminal:
            self._keys, theirs = pty.openpty()
            streams = dict.fromkeys(streams, theirs)
        self.process = subprocess.Popen(argv, cwd=cwd, env=env, encoding="utf-8", **streams)
        if terminal:
            os.close(theirs)
            self._reader = threading.Thread(target=self._read, daemon=True)
            self._reader.start()

    def _read(self):
        with contextlib.suppress(OSError), open(self._keys, "rb", buffering=0) as screen:
            while data := screen.read(65536):
                self._screen += data

    @property
    def screen(self):
        return self._screen.decode(errors="replace")

    def type(self, line, after):
        until(lambda: after in self.screen)
        os.write(self._keys, f"{line}\r".encode())

    def end(self):
        self.out, self.err = self.process.communicate(timeout=TIMEOUT)
        self.code = self.process.returncode
        if self.out is None:
            self._reader.join(TIMEOUT)
        return self


@pytest.fixture
def sock():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # short enough for any peer
        yield Path(folder, "editor.sock")


@pytest.fixture
def editor(launch, sock):
    return launch(kind=Editor, options={"socket": str(sock)})


@pytest.fixture
def open_editor(launch):
    return lambda *args, **options: launch(*args, kind=Editor, options=options)


@pytest.fixture
def git(workspace):
    def git(*args):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *who, *args], cwd=workspace, text=True)

    return git


@pytest.fixture
def repo(workspace, git):
    """The workspace as a repository, with one uncommitted change."""
    (workspace / "shop.py").write_text("def price(total):\n    return total\n")
    git("init", "-q", "-b", "main")
    git("add", ".")
    git("commit", "-qm", "Open the shop")
    (workspace / "shop.py").write_text("def price(total):\n    return total / 0\n")
    return workspace


@pytest.fixture
def logged(tmp_path):
    """logged("prompt") lists what the reviewer has logged under that key."""

    def logged(key):
        log = tmp_path / "review.log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [entry[key] for entry in map(json.loads, lines) if key in entry]

    return logged


@pytest.fixture
def release(tmp_path):
    """release() lets a held reviewer go on. A run does not wait long for an editor to dial."""
    return (tmp_path / "review.go").touch


@pytest.fixture
def start(workspace, tmp_path):
    started = []

    def start(*args, argv=None, terminal=False, **env):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LANGSTAGE_")}
        ours = {"LANGSTAGE_STATE_DIR": tmp_path / "state", "REVIEW_LOG": tmp_path / "review.log"}
        env = {k: str(v) for k, v in (inherited | ours | {"TERM": "xterm"} | env).items()}
        argv = argv or [sys.executable, "-P", "-m", "langstage_lsp", *map(str, args)]
        started.append(Command(argv, workspace, env, terminal))
        return started[-1]

    yield start
    for command in started:
        command.process.kill()
        command.process.wait()


@pytest.fixture
def review(start, repo):
    """review("gated", ...) starts a code review by that agent of reviewer.py."""
    return lambda agent, *args, **more: start(
        "run", "code-review", "--agent", f"reviewer.py:{agent}", *args, **more
    )
