"""A web site on loopback, to stand in for others' servers."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.folders import content
from tests.support.processes import LOOPBACK


@contextmanager
def site(pages):
    """A page is a body, or a status with headers, or a list of those to give in turn."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            server.requests.append((self.path, dict(self.headers), body))
            page = pages.get(self.path, (404, {}))
            if isinstance(page, list):
                page = page.pop(0) if len(page) > 1 else page[0]
            status, headers = page if isinstance(page, tuple) else (200, {})
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(b"" if isinstance(page, tuple) else content(page))

        def do_POST(self):
            self.do_GET()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        server.requests, server.url = [], f"http://{LOOPBACK}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server
        finally:
            server.shutdown()
