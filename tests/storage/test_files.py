"""The files on disk: their format, their size, who can read them, and what if they fail."""

import random
import resource
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from langstage_lsp.protocol.digests import digest

FIXTURES = Path(__file__).parent / "fixtures"
FILES = ["conversations.sqlite", "checkpoints.sqlite"]


@pytest.fixture
def folder(tmp_path, workspace):
    return tmp_path / "state" / digest(str(workspace).encode())


def stop(host):
    host.request("shutdown", None)
    host.notify("exit", None)
    assert host.process.wait(60) == 0


@pytest.mark.latest
def test_format_1_opens_whole(launch, folder, ran):
    folder.mkdir(parents=True)
    for name in FILES:
        with closing(sqlite3.connect(folder / name)) as database:
            database.executescript((FIXTURES / "format-1" / f"{name}.sql").read_text())
    host = launch("fault_gated.py:graph")
    assert host.listed("id", "title", "state") == [
        ("waiting", "pay", "paused"),
        ("done", "Bills", "idle"),
    ]
    transcript = host.about("watch", "done")
    assert (transcript.messages, transcript.tools) == (["one", "one|pay"], [("pay", "success")])
    assert host.send("two", "done").text == "one|pay|two"
    host.about("rewind", "done", turn=2)
    assert host.send("again", "done").text == "one|again"
    [pause] = host.about("watch", "waiting").of("interrupt")
    assert host.send("hi", "waiting").refusal["data"]["interrupts"] == [pause]


def newer(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


def garbled(path):
    path.write_bytes(b"not a database" * 500)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("spoil", "cause"), [(newer, "newer"), (garbled, "not a database")])
def test_a_file_that_cannot_be_used_is_named_and_left_alone(launch, folder, name, spoil, cause):
    host = launch("echo.py:graph")
    host.send("kept")
    stop(host)
    good = (folder / name).read_bytes()
    spoil(folder / name)
    spoiled = (folder / name).read_bytes()
    turn = host.start().send("hello")
    message = turn.error or turn.refusal["message"]
    assert str(folder / name) in message and cause in message
    assert (folder / name).read_bytes() == spoiled
    (folder / name).write_bytes(good)
    assert host.send("back").text == "kept|back"


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
@pytest.mark.parametrize("process", [0, 1], ids=FILES)
def test_a_full_disk_ends_the_turn_and_loses_nothing(launch, folder, process):
    host = launch("fault_values.py:graph")
    host.send("kept")
    limited = [host.processes()[0], host.worker()][process]
    limited.rlimit(resource.RLIMIT_FSIZE, (2**20, resource.RLIM_INFINITY))
    turn = host.send("huge")
    assert (turn.outcomes, str(folder / FILES[process]) in turn.error) == (["error"], True)
    limited.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert host.send("after").text.startswith("kept|")
    assert host.about("watch").outcomes == ["complete", "error", "complete"]


def test_only_the_user_can_read_the_state(launch, tmp_path):
    launch("echo.py:graph").send("secret")
    paths = [tmp_path / "state", *(tmp_path / "state").rglob("*")]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize(
    "agent", ["fault_count.py:graph", pytest.param("deep_count.py:graph", marks=pytest.mark.latest)]
)
def test_size_grows_with_the_conversation_and_delete_gives_it_back(
    launch, folder, workspace, agent
):
    (workspace / "deep_count.py").write_text(
        "from deepagents import create_deep_agent\nfrom fault_count import *\n"
        "graph = create_deep_agent(Scripted(reply=lambda m: f'count {len(prompts(m))}'))"
    )
    host, noise, sizes = launch(agent), random.Random(0), []

    def size():
        stop(host)
        host.start()
        return sum((folder / name).stat().st_size for name in FILES)

    for hundred in range(2):
        for number in range(hundred * 100 + 1, hundred * 100 + 101):
            assert host.send(noise.randbytes(512).hex()).text == f"count {number}"
        sizes.append(size())
    assert sizes[1] < min(4 * 2**20, 2.2 * sizes[0])
    host.about("deleteConversation")
    assert size() < 100_000
