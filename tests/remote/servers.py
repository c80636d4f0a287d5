"""The real remote parts, each on a loopback port of its own."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest

from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "langstage-lsp-tools"
PASSWORD = "p@ss/w0rd-of-the-database"
QUIET = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "LANGSMITH_TRACING": "false",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def provided(*command):
    """Runs an installer. Without its program, the tests are skipped, but fail in CI."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{command}: {done.stderr[-2000:]}")
    return done.stdout.strip()


class Server:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="langstage-"))  # pytest's own is private
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self.user = {}

    def start(self):
        """Does nothing if it is running."""
        if self.process is None:
            inherited = {k: v for k, v in os.environ.items() if not k.startswith(("LANG", "PG"))}
            with open(self.folder / "log", "ab") as log:
                self.process = subprocess.Popen(
                    self.command,
                    cwd=self.folder,
                    env=inherited | QUIET,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    **self.user,
                )
            until(self._is_up, 180)
        return self

    def stop(self, force=False):
        if process := self.process:
            self.process, family = None, psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGKILL if force else signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(60)
            process.kill()
            process.wait()
            for child in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()

    def close(self):
        self.stop(force=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def copy_agents(self):
        for path in [*Path(__file__).parent.glob("agents/*.py"), ROOT / "tests/agents/scripted.py"]:
            shutil.copy(path, self.folder)

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()[-4000:]
        return self.answers()


class LangGraphServer(Server):
    """It pins its own versions of other packages, so it has an environment to itself."""

    def __init__(self):
        super().__init__()
        self.copy_agents()
        graphs = {
            "chores": "./chores.py:graph",
            "static": "./chores.py:static",
            "quiz": "./shapes.py:quiz",
            "workshop": "./shapes.py:workshop",
            "pairs": "./shapes.py:pairs",
        }
        project = {"dependencies": ["."], "graphs": graphs}
        (self.folder / "langgraph.json").write_text(json.dumps(project))
        self.command = [
            *(self._installed(), "dev", "--no-browser", "--no-reload", "--allow-blocking"),
            *("--host", "127.0.0.1", "--port", str(self.port)),
        ]

    def _installed(self):
        venv = CACHE / f"langgraph-cli-for-{version('langgraph')}"
        if not (venv / ".installed").exists():
            provided(sys.executable, "-m", "venv", "--clear", venv)
            packages = ["langgraph-cli[inmem]", "langchain"]
            provided(venv / "bin/python", "-m", "pip", "install", "--quiet", *packages)
            (venv / ".installed").touch()
        return venv / "bin/langgraph"


class AguiServer(Server):
    def __init__(self):
        super().__init__()
        self.copy_agents()
        self.command = [sys.executable, "-m", "uvicorn", "adapters:app", "--port", str(self.port)]


class Postgres(Server):
    def __init__(self):
        provided(sys.executable, "-c", "import langgraph.checkpoint.postgres")
        super().__init__()
        cache = []
        if os.geteuid() == 0:  # it refuses to run as root, and nobody else can read root's cache
            cache, self.user = ["XDG_CACHE_HOME=/var/cache"], {"user": "nobody", "extra_groups": []}
            shutil.chown(self.folder, "nobody")
        programs = Path(provided("env", *cache, ROOT / "scripts/tool", "postgresql"))
        (self.folder / "password").write_text(PASSWORD)
        create = [programs / "initdb", "-D", "data", "-U", "team", "-E", "UTF8", "--no-sync"]
        create += ["--auth", "scram-sha-256", "--pwfile", "password", "--no-locale"]
        subprocess.run(create, cwd=self.folder, check=True, capture_output=True, **self.user)
        self.programs = programs
        self.command = [programs / "postgres", "-D", "data", "-F", "-k", "", "-h", "127.0.0.1"]
        self.command += ["-p", str(self.port)]
        self.url = f"postgresql://team@127.0.0.1:{self.port}/postgres"

    def answers(self):
        ready = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(ready).returncode == 0

    def query(self, sql, database="postgres"):
        import psycopg

        login = {"password": PASSWORD, "dbname": database}
        with psycopg.connect(self.url, autocommit=True, **login) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None
