import contextlib
import functools
import json
import shutil
import uuid
from pathlib import Path

import pytest

from tests.remote import servers
from tests.support.hosts import LspHost


def toml(**tables):
    lines = []
    for table, values in tables.items():
        lines += [f"[{table}]", *(f"{name} = {json.dumps(v)}" for name, v in values.items())]
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="session")
def real():
    """real(servers.Postgres) is that server, running. Each is started once, when first wanted."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def made(kind):
            return stack.enter_context(contextlib.closing(kind()))

        yield lambda kind: made(kind).start()


@pytest.fixture
def double():
    """double(Web(...)) closes that server after the test."""
    with contextlib.ExitStack() as stack:
        yield lambda server: stack.enter_context(contextlib.closing(server))


@pytest.fixture
def connect(launch, workspace, tmp_path):
    """connect(agent={"url": ...}) writes that langstage.toml, and starts a server on it."""

    def start(*args, env=None, credentials="", **tables):
        (workspace / "langstage.toml").write_text(toml(**tables))
        (tmp_path / "credentials.toml").write_text(credentials)
        return launch(None, *args, env={"LANGSTAGE_CONFIG_DIR": str(tmp_path), **(env or {})})

    return start


class Chat:
    """One new conversation on a server that many tests share."""

    def __init__(self, host, server, source):
        self.host, self.server, self.source, self.id = host, server, source, uuid.uuid4().hex
        for name in ("send", "begin", "decide", "cancel"):
            setattr(self, name, functools.partial(getattr(host, name), conversation=self.id))

    def request(self, method, **params):
        return self.host.request(f"langstage/{method}", {"conversationId": self.id, **params})


@pytest.fixture(scope="module", params=["server", "agui", "hosted", "postgres"])
def source(request, real, tmp_path_factory):
    """The `chores` agent, reached in each way."""
    folder, server = tmp_path_factory.mktemp(request.param), None
    shutil.copytree(Path(__file__).parent / "agents", root := folder / "work")
    shutil.copy(servers.ROOT / "tests/agents/scripted.py", root)
    env = {"LANGSTAGE_CONFIG_DIR": str(folder)}
    match request.param:
        case "server":
            server = real(servers.LangGraphServer)
            settings = toml(agent={"url": server.url, "graph": "chores"})
        case "agui":
            server = real(servers.AguiServer)
            settings = toml(agent={"agui_url": f"{server.url}/agent"})
        case "hosted":
            settings = toml(agent={"spec": "adapters.py:agent"})
        case "postgres":
            server = real(servers.Postgres)
            settings = toml(agent={"spec": "chores.py:graph"}, storage={"checkpoints": server.url})
            env |= {"PGHOST": "127.0.0.1", "PGPORT": str(server.port)}
            env |= {"PGPASSWORD": servers.PASSWORD}
    (root / "langstage.toml").write_text(settings)
    host = LspHost(root, folder / "state", [], env).start()
    yield host, server, request.param
    host.kill()


@pytest.fixture
def chat(source):
    if server := source[1]:
        server.start()
    return Chat(*source)
