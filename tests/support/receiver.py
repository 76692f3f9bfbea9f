"""A server on loopback that takes webhooks."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.calls import eventually


class Receiver(ThreadingHTTPServer):
    """`requests` has the headers and body of each. It answers with `status`, `headers` and `body`."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/hook"
        self.requests, self.status, self.headers, self.body = [], 200, {}, b""
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def events(self, kind):
        """The data of each distinct event of this type, in order of arrival."""
        bodies = {headers["webhook-id"]: json.loads(body) for headers, body in self.requests}
        return [body["data"] for body in bodies.values() if body["type"] == kind]

    async def wait_for(self, kind, count=1):
        async def have_come():
            return len(self.events(kind)) >= count

        await eventually(have_come)
        return self.events(kind)

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        status = server.status
        server.requests.append(({name.lower(): value for name, value in self.headers.items()}, body))
        self.send_response(status)
        for name, value in {**server.headers, "Content-Length": len(server.body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server
