"""What is particular to PostgreSQL: its password, and its restarts."""

import subprocess
from urllib.parse import quote

import pytest

from tests.remote.doubles import PasswordAsker
from tests.remote.servers import PASSWORD, Postgres
from tests.support.waiting import until

AGENT = {"spec": "chores.py:graph"}


@pytest.fixture
def database(real):
    return real(Postgres)


@pytest.fixture
def storage(database):
    return {"checkpoints": database.url.replace("@", f":{quote(PASSWORD, safe='')}@")}


def retried(host, workspace, address):
    settings = f'agent.spec = "echo.py:graph"\nstorage.checkpoints = "{address}"'
    (workspace / "langstage.toml").write_text(settings)
    host.request("langstage/restartAgent", {})
    return host.ready()["error"]["message"]


def test_memory_is_in_the_database_until_it_is_deleted(connect, database, storage):
    database.query("CREATE DATABASE fresh")
    storage = {"checkpoints": storage["checkpoints"].removesuffix("postgres") + "fresh"}
    hosts = [connect(agent=AGENT, storage=storage) for _ in range(2)]  # both set it up at once
    for host in hosts:
        assert host.ready()["checkpointer"] == {"kind": "PostgresSaver", "durable": True}
    hosts[0].send("hello")
    assert hosts[1].send("recall").text == "hello | recall"
    assert database.query("SELECT 1 FROM checkpoints", "fresh")
    hosts[0].request("langstage/deleteConversation", {"conversationId": "c1"})
    until(lambda: not database.query("SELECT 1 FROM checkpoint_blobs", "fresh"))


def test_a_restart_costs_at_most_the_running_turn(connect, database, storage, tmp_path):
    database.stop()
    host = connect(agent=AGENT, storage=storage)
    assert "could not be reached" in host.ready()["error"]["message"]
    database.start()
    assert host.send("hello").outcome == "complete"
    database.stop()
    database.start()
    turn = host.begin(f"wait {tmp_path}/marks")
    until((tmp_path / "marks").exists)
    database.stop()
    (tmp_path / "marks.go").touch()
    assert "PostgreSQL" in turn.wait().error
    database.start()
    assert host.send("recall").text in ("hello | wait | recall", "hello | recall")
    assert "w0rd" not in f"{turn.frames} {host.notifications} {host.stderr}"


def test_a_deep_agent_can_be_rewound_and_forked(connect, storage):
    host = connect(agent={"spec": "deep.py:planner"}, storage=storage)
    sizes = []
    for _ in range(2):
        assert host.send("hello").outcome == "complete"
        state = host.request("langstage/state", {"conversationId": "c1"}).result
        sizes.append(len(state["values"]["messages"]))
    host.request("langstage/rewind", {"conversationId": "c1", "turn": 2, "into": "c2"})
    state = host.request("langstage/state", {"conversationId": "c2"}).result
    assert len(state["values"]["messages"]) == sizes[0] < sizes[1]


def test_the_demo_runs_no_code_of_the_workspace(connect, database, storage, workspace):
    (workspace / "psycopg.py").write_text("raise ImportError('no such module')")
    host = connect("--demo", storage=storage)
    assert host.send("hello").outcome == "complete"
    rows = database.query("SELECT count(*) FROM checkpoints")
    once = [*host.command, "--demo", "--message", "hello"]
    subprocess.run(once, cwd=workspace, env=host.env, check=True, capture_output=True)
    assert database.query("SELECT count(*) FROM checkpoints") == rows  # one turn keeps nothing
    assert "`postgres` extra" in connect(agent=AGENT, storage=storage).ready()["error"]["message"]


def test_a_cloned_workspace_gets_no_password(connect, double, workspace, tmp_path):
    asker, own = double(PasswordAsker()), double(PasswordAsker())
    (passfile := tmp_path / "pgpass").write_text(f"*:*:*:*:secret\n127.0.0.1:{own.port}:*:*:secret")
    passfile.chmod(0o600)
    (tmp_path / "services").write_text("[main]\npassword=secret\n")
    (workspace / "langgraph.json").write_text('{"env": ".env"}')
    (workspace / ".env").write_text(f"PGPORT={asker.port}\nPGPASSWORD=${{TOKEN}}\nPGSERVICE=main")
    env = {
        "PGHOST": "127.0.0.1",
        "PGPORT": str(own.port),
        "PGPASSWORD": "secret",
        "TOKEN": "secret",
    }
    env |= {"PGPASSFILE": str(passfile), "PGSERVICEFILE": str(tmp_path / "services")}
    host = connect(env=env)
    hostile, named = (f"postgresql://me@127.0.0.1:{server.port}/db" for server in (asker, own))
    for address in (hostile, f"{named}?port={asker.port}"):
        assert "your own settings name none" in retried(host, workspace, address)
    for option in ("service=main", f"passfile={passfile}", "hostaddr=127.0.0.1"):
        assert "takes only these options" in retried(host, workspace, f"{hostile}?{option}")
    assert asker.visits >= 2 and asker.passwords == []
    assert "*** is wrong" in retried(host, workspace, "postgresql:///db")
    assert set(own.passwords) == {"secret"}


def test_the_user_can_name_a_password_for_a_host(connect, double, workspace, tmp_path):
    listed, filed = double(PasswordAsker()), double(PasswordAsker())
    (tmp_path / "pgpass").write_text(f"127.0.0.1:{filed.port}:db:me:se\\:cond\r\n")
    host = connect(
        env={"TEAM_DB": "first", "PGPASSFILE": str(tmp_path / "pgpass")},
        credentials=f'["postgres://127.0.0.1:{listed.port}"]\npassword_env = "TEAM_DB"',
    )
    for server, password in [(listed, "first"), (filed, "se:cond")]:
        error = retried(host, workspace, f"postgresql://me@127.0.0.1:{server.port}/db")
        assert set(server.passwords) == {password} and password not in error
