"""What the stand-ins share."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.processes import LOOPBACK


class StandIn:
    """Answers each request with its method, named as the request is: `get_api_papers`."""

    token = "synthetic-token-7"

    def __init__(self):
        self.requests = []
        self.mishap = lambda name: None  # It may return a status and a body to answer with instead.

    def answer(self, name, query, body, authorization):
        self.requests.append(name)
        if authorization.partition(" ")[2] != self.token and name != "post_login":
            return 401, self.refusal(f"Token {authorization} has expired")
        if mishap := self.mishap(name):
            return mishap
        answer = getattr(self, name)(query, body)
        return answer if isinstance(answer, tuple) else (200, answer)

    @contextmanager
    def running(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                status, answer = stand_in.answer(
                    self.command.lower() + url.path.replace("/", "_"),
                    dict(parse_qsl(url.query, keep_blank_values=True)),
                    self.rfile.read(int(self.headers.get("content-length", 0))).decode(),
                    self.headers.get("authorization", ""),
                )
                self.send_response(status)
                self.send_header("Retry-After", "0")
                if not isinstance(answer, bytes):
                    self.send_header("Content-Type", "application/json")
                    answer = json.dumps(answer).encode()
                self.end_headers()
                self.wfile.write(answer)

            def do_POST(self):
                self.do_GET()

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
            self.url = f"http://{LOOPBACK}:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.02,)).start()
            try:
                yield self
            finally:
                server.shutdown()
