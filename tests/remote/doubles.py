"""Loopback servers that misbehave on cue, and remember what they were sent."""

import contextlib
import json
import socket
import socketserver
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Serving:
    def __init__(self, server):
        self.server, self.port = server, server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.closed = threading.Event()
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()


class Web(Serving):
    """`answer(request)` returns (status, headers, body), a list of events, or None to hang."""

    def __init__(self, answer=lambda _: (404, {}, "")):
        self.answer, self.requests = answer, []
        web = self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self.json = json.loads(body) if body else None
                web.requests.append(self)
                if (reply := web.answer(self)) is None:
                    web.closed.wait()
                    return
                if isinstance(reply, list):
                    events = "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in reply)
                    reply = 200, {"Content-Type": "text/event-stream"}, events
                self.send_response(reply[0])
                for header in reply[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply[2].encode())

            do_GET = do_POST = do_DELETE = respond

            def log_message(self, *_):
                pass

        super().__init__(ThreadingHTTPServer(("127.0.0.1", 0), Handler))

    @property
    def heard(self):
        return "\n".join(f"{r.path} {r.headers} {r.json}" for r in self.requests)


def blank(request):
    """What a LangGraph Server with nothing on it answers."""
    is_list = "/runs" in request.path or "/search" in request.path
    return 200, {}, "[]" if is_list else '{"values": {}, "next": []}'


class Relay(Serving):
    """Passes bytes to a port. It cuts a connection, once, as a reply with `cut_at` comes by."""

    def __init__(self, port):
        self.sent, self.cut_at = bytearray(), None
        relay = self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                with (
                    contextlib.suppress(OSError),
                    socket.create_connection(("127.0.0.1", port)) as server,
                ):
                    threading.Thread(target=self.forward, args=[server], daemon=True).start()
                    while data := server.recv(2**16):
                        if relay.cut_at and relay.cut_at in data:
                            relay.cut_at = None
                            break
                        self.request.sendall(data)
                    server.shutdown(socket.SHUT_RDWR)

            def forward(self, server):
                with contextlib.suppress(OSError):
                    while data := self.request.recv(2**16):
                        relay.sent += data
                        server.sendall(data)
                    server.shutdown(socket.SHUT_WR)

        super().__init__(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))


class PasswordAsker(Serving):
    """Speaks enough PostgreSQL to ask for a password in the clear, and quotes it in its refusal."""

    def __init__(self):
        self.visits, self.passwords = 0, []
        asker = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                while len(self.packet()) == 4:  # a request for encryption
                    self.wfile.write(b"N")
                asker.visits += 1
                self.wfile.write(b"R" + struct.pack("!ii", 8, 3))
                if self.rfile.read(1) == b"p":
                    asker.passwords.append(password := self.packet().rstrip(b"\0").decode())
                    fields = f"SFATAL\0C28P01\0M{password} is wrong\0\0".encode()
                    self.wfile.write(b"E" + struct.pack("!i", len(fields) + 4) + fields)

            def packet(self):
                return self.rfile.read(int.from_bytes(self.rfile.read(4)) - 4)

        super().__init__(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler))
