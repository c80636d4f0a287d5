"""Either end of the socket, with only the standard library and the documented messages."""

import json
import os
import socket
import time

TIMEOUT = 90
DECISION = {
    "id": "decision",
    "kind": "single_choice",
    "label": "Decision",
    "options": ["approve", "deny"],
    "required": True,
    "default": "deny",
}


class Peer:
    def __init__(self, connection):
        connection.settimeout(TIMEOUT)
        self.connection, self.seen = connection, []
        self._lines = connection.makefile("rb")

    def send(self, type, **fields):
        self.write(json.dumps({"type": type, **fields}).encode() + b"\n")

    def write(self, data):
        self.connection.sendall(data)

    def expect(self, type):
        while line := self._lines.readline():
            self.seen.append(json.loads(line))
            if self.seen[-1]["type"] == type:
                return self.seen[-1]
        raise AssertionError(f"closed before {type}: {self.seen[-5:]}")

    def rest(self):
        """All that it has been sent, once the other side closes."""
        self.seen += map(json.loads, self._lines)
        return self.seen

    def ask(self, id, **fields):
        request = {"version": 1, "id": id, "kind": "approval", "questions": [DECISION]}
        self.send("ui_request", **request | fields)

    def answer(self, request, action="submit", generation=1, **answers):
        fields = {"generation": generation, "action": action, "answers": answers}
        self.send("ui_response", version=1, id=request["id"], **fields)

    def close(self):
        self._lines.close()
        self.connection.close()


class Program:
    """Binds the socket, as a run does."""

    def __init__(self, path):
        self.path, self.listener = path, socket.socket(socket.AF_UNIX)
        self.listener.settimeout(TIMEOUT)
        self.listener.bind(str(path))
        self.listener.listen()

    def accept(self, version=1):
        peer = Peer(self.listener.accept()[0])
        run = {"id": "run-1", "name": "deploy: staging", "command": "deploy"}
        peer.send("hello", version=version, run=run)
        assert peer.expect("hello_ack") == {"type": "hello_ack", "version": 1}
        return peer

    def close(self):
        self.listener.close()
        os.unlink(self.path)


def dial(path, version=1):
    """Connects as an editor does, once the socket is there."""
    deadline = time.monotonic() + TIMEOUT
    while (connection := socket.socket(socket.AF_UNIX)).connect_ex(str(path)):
        connection.close()
        assert time.monotonic() < deadline, "nothing listens there"
        time.sleep(0.02)
    peer = Peer(connection)
    assert peer.expect("hello")["version"] == 1
    peer.send("hello_ack", version=version)
    peer.send("ui_available")
    return peer


def fuzzed(valid, chance, count):
    """Lines made from valid messages: whole, with a value replaced, or with bytes damaged."""
    junk = [None, True, -1, 2**70, 1.5, "", "\ud800\0", [], [[]], {}, {"type": "x"}]

    def changed(value):
        if not (isinstance(value, dict | list) and value) or chance.random() < 0.1:
            return chance.choice(junk)
        copy = value.copy()
        key = chance.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        copy[key] = changed(copy[key])
        return copy

    for _ in range(count):
        message, how = chance.choice(valid), chance.randrange(3)
        line = bytearray(json.dumps(changed(message) if how == 1 else message).encode())
        if how == 2:
            start = chance.randrange(len(line))
            line[start : start + chance.randrange(9)] = chance.randbytes(chance.randrange(4))
        yield bytes(line) + b"\n"
