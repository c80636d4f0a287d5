"""Asks one question in the editor, and prints the answer. Run it in the editor's terminal.

It needs nothing but the standard library. docs/terminal-runs.md describes the messages.
"""

import json
import os
import socket
import sys

QUESTION = {
    "id": "target",
    "kind": "single_choice",
    "label": "Deploy to",
    "options": ["staging", "production"],
    "required": True,
}


def ask(connection, lines):
    def send(**message):
        connection.sendall(json.dumps(message).encode() + b"\n")

    def wait_for(type):
        for message in map(json.loads, lines):
            if message["type"] == type:
                return message
        sys.exit("The editor has gone.")

    send(type="hello", version=1, run={"id": str(os.getpid()), "name": "Deploy"})
    if wait_for("hello_ack")["version"] != 1:
        sys.exit("The editor speaks another version.")
    send(type="run_start")
    send(type="ui_request", version=1, id=1, kind="ask_user", title="Deploy", questions=[QUESTION])
    response = wait_for("ui_response")
    target = response["answers"]["target"] if response["action"] == "submit" else "nowhere"
    send(type="ui_resolved", id=1)
    send(type="result", text=f"You chose **{target}**.")
    send(type="run_end")
    return target


path = os.environ.get("LANGSTAGE_SOCKET") or sys.exit("Run this in the editor's terminal.")
with socket.socket(socket.AF_UNIX) as listener:
    listener.bind(path)  # fails while another run has the socket
    try:
        listener.listen()
        connection, _ = listener.accept()
        with connection, connection.makefile(encoding="utf-8") as lines:
            print(ask(connection, lines))
    finally:
        os.unlink(path)
