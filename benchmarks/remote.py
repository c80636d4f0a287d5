"""Times the same agent in this process, on each remote source, and with PostgreSQL.

python -m benchmarks.remote
"""

import contextlib
import json
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.bench import finished, number, print_header, print_row
from tests.remote import servers
from tests.support.hosts import LspHost
from tests.support.waiting import until

_SOURCES = {
    "Local, SQLite": (None, 'agent.spec = "chores.py:graph"'),
    "Local, PostgreSQL": (
        servers.Postgres,
        'agent.spec = "chores.py:graph"\nstorage.checkpoints = {url}',
    ),
    "Hosted AG-UI agent": (None, 'agent.spec = "adapters.py:agent"'),
    "AG-UI endpoint": (servers.AguiServer, "agent.agui_url = {agent}"),
    "`langgraph dev`": (servers.LangGraphServer, 'agent.url = {url}\nagent.graph = "chores"'),
}


@contextlib.contextmanager
def reached(kind, settings):
    with contextlib.ExitStack() as stack:
        folder, env = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        shutil.copytree(servers.ROOT / "tests/remote/agents", root := folder / "work")
        shutil.copy(servers.ROOT / "tests/agents/scripted.py", root)
        if kind:
            server = stack.enter_context(contextlib.closing(kind())).start()
            url, agent = json.dumps(server.url), json.dumps(f"{server.url}/agent")
            settings = settings.format(url=url, agent=agent)
            env = {"PGHOST": "127.0.0.1", "PGPORT": str(server.port)}
            env["PGPASSWORD"] = servers.PASSWORD
        (root / "langstage.toml").write_text(settings)
        host = LspHost(root, folder / "state", [], env).start()
        stack.callback(host.kill)
        yield host


def stop_seconds(host):
    turn = host.begin(f"wait {host.workspace}/marks", "stopped")
    until((host.workspace / "marks").exists)
    since = time.perf_counter()
    host.cancel("stopped")
    return finished(turn, "cancelled").ended - since


def main():
    print_header(
        "Source", "Ready, ms", "Short turn, ms", "Turn 40, ms", "5,000 tokens, ms", "Stop, ms"
    )
    for label, source in _SOURCES.items():
        with reached(*source) as host:
            host.ready()
            ready = time.perf_counter() - host.spawned
            turns = [finished(host.begin("hello")).seconds for _ in range(42)]
            long = finished(host.begin("count 5000", "long")).seconds
            times = ready, median(turns[1:6]), median(turns[-5:]), long, stop_seconds(host)
            print_row(label, *(number(seconds * 1000) for seconds in times))


if __name__ == "__main__":
    main()
