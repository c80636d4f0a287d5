"""The JSON-RPC wire: every request gets the right answer, and the server goes on."""

import json
import subprocess
import sys
import threading

import pytest

from tests.support.hosts import LspHost
from tests.support.waiting import alive, until


class Recorder(LspHost):
    """Keeps every message from the server. It reads only while `reading` is set."""

    def _reset(self):
        super()._reset()
        self.received, self.reading = [], threading.Event()
        self.reading.set()

    def _receive(self, message):
        self.reading.wait()
        self.received.append(message)
        if not isinstance(message.get("params", {}).get("token"), int):
            super()._receive(message)

    def answer_to(self, data):
        """The response to raw bytes."""
        start = len(self.received)
        self.write(data)
        return until(lambda: [m for m in self.received[start:] if "method" not in m])[0]


def framed(body, header=b"Content-Length: %d\r\n\r\n"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return header % len(body) + body


LIST = {"jsonrpc": "2.0", "id": "list", "method": "langstage/conversations"}
MALFORMED = [
    (framed(b'{"jsonrpc": '), -32700),
    (framed(b"\xff\xfe"), -32700),
    (framed(b""), -32700),
    (framed(b"[" * 100_000), -32700),
    (framed(b'{"jsonrpc": "2.0", "id": 1, "method": "x", "params": [NaN, 1e999]}'), -32700),
    (b"Content-Type: text\r\n\r\n{}", -32700),
    (b"Content-Length: many\r\n\r\n", -32700),
    (b"Content-Length: 99999999999999\r\n\r\n", -32700),
    (framed([LIST]), -32600),
    (framed(7), -32600),
    (framed({**LIST, "jsonrpc": "1.0"}), -32600),
    (framed({**LIST, "id": {}}), -32600),
    (framed({**LIST, "method": 7}), -32600),
    (framed({**LIST, "method": "initialize"}), -32600),
    (framed({**LIST, "method": "langstage/nothing"}), -32601),
    (framed({**LIST, "params": "all"}), -32602),
    (framed({**LIST, "method": "textDocument/codeAction", "params": {}}), -32602),
]


def test_malformed_messages_get_their_error_and_the_next_one_works(launch):
    host = launch(kind=Recorder)
    for data, code in MALFORMED:
        assert host.answer_to(data)["error"]["code"] == code, data[:80]
        assert host.answer_to(framed(LIST, b"X: y\ncontent-length:%d\n\n"))["result"], data[:80]


def test_wrong_params_are_refused_by_name(launch):
    host = launch()
    cases = {
        "content: is required": ("message", {"content": None}),
        "content: must be a string, not a boolean": ("message", {"content": False}),
        "conversationId: must be 1 to 200": ("message", {"conversationId": "", "content": ""}),
        "attachments[0].kind": ("message", {"content": "", "attachments": [{"kind": "x"}]}),
        "partialResultToken": ("watch", {"partialResultToken": 1.5}),
        "decisions[0]: must be an object": ("decide", {"interruptIds": [], "decisions": ["x"]}),
        "turn: must be an integer": ("rewind", {"turn": True}),
        "turn: must be 1 or more": ("rewind", {"turn": 0}),
    }
    for expected, (method, params) in cases.items():
        refusal = host.about(method, **params).refusal
        assert (refusal["code"], expected in refusal["message"]) == (-32602, True), refusal
    assert host.listed("id") == []


def test_a_message_past_the_limit_is_refused(launch):
    host = launch("fault_count.py:graph")
    assert host.send("é" * (4 * 2**20 + 1)).reason == "tooLarge"
    assert host.send("x" * 8 * 2**20).text == "count 1"


def test_frames_come_on_the_token_or_in_the_result_and_work_is_reported(launch):
    host = launch("tool_users.py:calculator", kind=Recorder)
    whole = host.about("message", content="2 + 3?")
    assert (whole.result["outcome"], whole.messages) == ("complete", ["Adding.", "Got: 5"])

    call = host.about("message", content="2 + 3?", partialResultToken=0, workDoneToken=1)
    assert call.result == {"outcome": "complete"}
    progress = [m["params"] for m in host.received if m.get("method") == "$/progress"]
    frames = [frame for p in progress if p["token"] == 0 for frame in p["value"]]
    assert (frames[0]["type"], frames[-1]["type"]) == ("turn_start", "turn_end")
    assert [p["value"]["kind"] for p in progress if p["token"] == 1] == ["begin", "report", "end"]


def test_text_and_arguments_cross_unchanged_in_an_ascii_locale(launch):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    host = launch("fault_args.py:graph", env=env)
    args = {"jsonrpc": "2.0", "body": {"a-b": None, "": ["日本語 🙂\u2028"], "method": "exit"}}
    [pause] = host.send(json.dumps(args, ensure_ascii=False)).of("interrupt")
    assert pause["action_requests"][0]["args"] == args
    assert json.loads(host.decide("approve").of("tool_end")[0]["result"]) == args


def test_a_client_that_stops_reading_stalls_no_turn_and_misses_nothing(launch):
    slow, other = launch("fault_values.py:graph", kind=Recorder), launch()
    slow.ready()
    slow.reading.clear()
    turns = [slow.begin("huge", f"c{number}") for number in range(6)]
    until(lambda: other.listed("state") == [("idle",)] * 6)
    slow.reading.set()
    assert [len(turn.wait().of("tool_end")[0]["result"]) for turn in turns] == [5_000_000] * 6


def test_conversations_run_at_the_same_time(launch):
    host = launch("fault_meet.py:graph")
    host.ready()
    turns = [host.begin("meet_sync", f"c{number}") for number in range(8)]
    assert [turn.wait().of("tool_end")[0]["result"] for turn in turns] == ["met"] * 8


def test_a_plain_client_runs_no_workspace_code_until_it_asks(launch, workspace, ran):
    (workspace / "agent.py").write_text(
        "from fault_kit import *\nlog('loaded')\ngraph = obedient()"
    )
    host = launch("agent.py:graph", capabilities={})
    host.notify(
        "workspace/didChangeConfiguration", {"settings": {"langstage": {"configurable": {"a": 1}}}}
    )
    assert host.listed("id") == []
    until(lambda: [p for p in host.processes() if alive(p)] == host.processes()[:1])
    assert ran() == []
    assert (host.send("now").text, ran()) == ("now", ["loaded"])
    assert [n for n in host.notifications if n["method"].startswith("langstage/")] == []


@pytest.mark.parametrize(("shutdown", "code"), [(True, 0), (False, 1)])
def test_exit_ends_the_running_turn(launch, shutdown, code):
    host = launch("fault_slow.py:graph")
    turn = host.begin("drone").wait_for("content")
    if shutdown:
        assert host.request("shutdown", None).refusal is None
        assert host.send("late").refusal["code"] == -32600
    host.notify("exit", None)
    assert (host.process.wait(60), turn.wait().outcomes) == (code, ["cancelled"])


def test_the_server_ends_with_an_editor_that_left_its_input_open(launch):
    editor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)

    class Orphaned(LspHost):
        def _handshake(self):
            self._offer["processId"] = editor.pid
            super()._handshake()

    host = launch("echo.py:graph", kind=Orphaned)
    host.ready()
    processes = host.processes()
    editor.kill()
    until(lambda: not any(map(alive, processes)))
    editor.communicate()
