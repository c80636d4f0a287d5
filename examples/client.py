"""A whole client, with nothing but the standard library: python client.py MESSAGE [SERVER FLAGS]"""

import itertools
import json
import subprocess
import sys
import uuid
from pathlib import Path

message, *flags = sys.argv[1:]
command = [sys.executable, "-P", "-m", "langstage_lsp", *flags]
server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
ids = itertools.count(1)
pending = []


def send(**fields):
    body = json.dumps({"jsonrpc": "2.0", **fields}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive():
    headers = {}
    while line := server.stdout.readline().strip():
        name, _, value = line.partition(b":")
        headers[name.lower()] = value
    if not headers:
        sys.exit("The server stopped.")
    return json.loads(server.stdout.read(int(headers[b"content-length"])))


def request(method, params):
    """Draws the frames that come before the response."""
    send(id=next(ids), method=method, params=params)
    while "method" in (reply := receive()):
        if reply["method"] == "$/progress":
            for frame in reply["params"]["value"]:
                draw(frame)
    if "error" in reply:
        sys.exit(reply["error"]["message"])
    return reply["result"]


def show(text):
    """A model's text must not be able to command the terminal."""
    print("".join(c if c.isprintable() or c in "\n\t" else "?" for c in text), end="", flush=True)


def draw(frame):
    match frame["type"]:  # any other type can be ignored
        case "content":
            show(frame["content"])
        case "tool_start":
            show(f"\n[{frame['name']}]\n")
        case "interrupt":
            pending.append(frame)
        case "error":
            show(f"\n{frame['error']}")


def ask(interrupt):
    show(json.dumps(interrupt["action_requests"] or interrupt.get("value"), indent=2))
    return {"type": "approve" if input("\nApprove? [y/N] ") == "y" else "reject"}


offer = {"experimental": {"langstage": {"protocol": 1}}}
request("initialize", {"processId": None, "rootUri": Path.cwd().as_uri(), "capabilities": offer})
send(method="initialized", params={})

turn = {"conversationId": uuid.uuid4().hex, "partialResultToken": "frames"}
result = request("langstage/message", {**turn, "content": message})
while result["outcome"] == "interrupted":
    first = pending[0]
    pending.clear()  # those that stay unanswered are sent again
    answer = {"interruptIds": [first["id"]], "decisions": [ask(first)]}
    result = request("langstage/decide", {**turn, **answer})
print()

request("shutdown", None)
send(method="exit")
server.wait()
sys.exit(result["outcome"] != "complete")
