"""Serves the endpoints on loopback, behind the log-in, the rate limits and a test's faults."""

import json
import threading
from contextlib import contextmanager
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.platforms.openreview.access import Faults, Logins, RateLimits
from tests.support.platforms.openreview.invitations import RefusedError, not_found
from tests.support.processes import LOOPBACK

_READING_POSTS = ("post_login", "post_profiles_search")
_MEMBERS_CACHE = "delete_groups_members_cache"  # Its path goes on with the member's id.


class Server:
    """Answers each request with its method, named as the request is: `post_edges_bulk`."""

    def __init__(self, clock):
        self.clock = clock
        self.logins, self.limits, self.faults = Logins(clock), RateLimits(clock), Faults()
        self.token = self.logins.issue()  # It lasts an hour of the site's time.
        self.requests = []
        self.writes = []  # the name and the body of each writing request that took effect
        self.mishap = lambda name: None  # It may return a status and a body to answer with instead.
        self._lock = threading.Lock()

    def refusal(self, message, status=401):
        return RefusedError(message, status).body

    def require_writer(self):
        """Refuses a write unless the user may make it."""
        raise NotImplementedError

    def answer(self, name, query, body, authorization):
        """Returns the status, body and headers of the reply, or None to close the connection."""
        name = _MEMBERS_CACHE if name.startswith(_MEMBERS_CACHE) else name
        self.requests.append(name)
        try:
            if name != "post_login":
                self.logins.check(authorization.partition(" ")[2])
            self.limits.check(name)
            return self._answer_or_fail(name, query, body)
        except RefusedError as error:
            return error.status, error.body, error.headers

    def _answer_or_fail(self, name, query, body):
        if mishap := self.mishap(name):
            return *mishap, {}
        is_write = not name.startswith("get_") and name not in (*_READING_POSTS, _MEMBERS_CACHE)
        fault = self.faults.strike(name, is_write)
        if not fault or fault.is_applied:
            if not hasattr(self, name):
                raise not_found(f"The stand-in has no endpoint {name}")
            if is_write:
                self.require_writer()
            answer = getattr(self, name)(query, body)
            if is_write:
                self.writes.append((name, json.loads(body)))
        if not fault:
            return 200, answer, {}
        if fault.status is None:
            return None
        raise RefusedError("The test ordered this failure", fault.status)

    @contextmanager
    def running(self):
        with ThreadingHTTPServer((LOOPBACK, 0), _Handler) as server:
            server.site = self
            self.url = f"http://{LOOPBACK}:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.02,)).start()
            try:
                yield self
            finally:
                server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, url = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        with site._lock:
            reply = site.answer(
                self.command.lower() + url.path.replace("/", "_"),
                dict(parse_qsl(url.query, keep_blank_values=True)),
                body,
                self.headers.get("authorization", ""),
            )
            if reply is None:
                return
            status, content, headers = reply
            if not isinstance(content, bytes):
                headers = headers | {"Content-Type": "application/json"}
                content = json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()

    def do_DELETE(self):
        self.do_GET()

    def date_time_string(self, timestamp=None):
        """Gives the Date header the site's time, against which a limit's `resetTime` is read."""
        return formatdate(self.server.site.clock.time(), usegmt=True)

    def log_message(self, *_):
        pass
