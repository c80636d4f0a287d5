"""An OpenAI-style server on loopback, which follows a script."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Completions(BaseHTTPRequestHandler):
    """Makes the script's next tool call. For a None, or past its end, it repeats what it heard."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "key": self.headers["Authorization"]})
        delta = {"role": "assistant", "content": f"Heard: {request['messages'][-1]['content']}"}
        if step := next(self.server.script, None):
            function = {"name": step[0], "arguments": json.dumps(step[1])}
            call = {"index": 0, "id": f"call{len(self.server.requests)}", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *args):
        pass


@contextlib.contextmanager
def serving():
    """Set its `script`, point a client at its `url`, and read its `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Completions) as server:
        server.requests, server.script = [], iter(())
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
