"""The built-in agent, on an OpenAI-style server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.tools.editor import actions

KEYLESS = dict.fromkeys(["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE"], "")


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "key": self.headers["Authorization"]})
        arguments = json.dumps({"file_path": "hello.txt", "content": "Hello\n"})
        function = {"name": "write_file", "arguments": arguments}
        delta = {"tool_calls": [{"index": 0, "id": "a", "type": "function", "function": function}]}
        if request["messages"][-1]["role"] == "tool":
            delta = {"content": "Written."}
        choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": "stop"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_it_follows_agents_md_and_edits_with_approval(launch, workspace, model):
    (workspace / "langstage.toml").write_text('[agent]\nmodel = "openai:mock"\n')
    (workspace / "AGENTS.md").write_bytes(b"\xef\xbb\xbfUse {tabs}.\r\n")
    (workspace / "a.png").write_bytes(b"\x89PNG")
    host = launch(env={**KEYLESS, "OPENAI_BASE_URL": model.url})
    image = {"kind": "image", "uri": (workspace / "a.png").as_uri()}
    assert "+Hello" in actions(host.send("Greet", attachments=[image]))[0]["diff"]
    assert host.decide("approve").text == "Written."
    assert (workspace / "hello.txt").read_text() == "Hello\n"
    system, user = model.requests[0]["messages"]
    assert system["content"].endswith("says:\n\nUse {tabs}.\n")
    assert user["content"][1]["image_url"]["url"].startswith("data:image/png;base64,")


def test_a_missing_key_names_the_fix_and_the_fix_works(launch, workspace, model):
    host = launch(None, "--model", "openai:mock", env=KEYLESS)
    assert "Set OPENAI_API_KEY" in host.ready()["error"]["message"]
    (workspace / ".env").write_text(f"OPENAI_API_KEY=mine\nOPENAI_BASE_URL={model.url}\n")
    assert host.send("Greet").outcome == "interrupted"
    assert model.requests[0]["key"] == "Bearer mine"


def test_a_missing_package_names_the_fix(launch):
    status = launch(None, "--model", "groq:any").ready()
    assert "pip install langchain-groq" in status["error"]["message"]
