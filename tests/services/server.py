"""A loopback HTTP server that records requests, and can be told to fail."""

import gzip
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

MAINTENANCE = "<!DOCTYPE html><html><body>Down for maintenance</body></html>"


@dataclass
class Request:
    path: str
    params: dict
    headers: dict


@dataclass
class Response:
    body: str | bytes | dict = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    sent: float = 1  # the share of the body that is sent before the connection drops
    hang: bool = False

    @property
    def data(self):
        text = json.dumps(self.body) if isinstance(self.body, dict) else self.body
        return text.encode() if isinstance(text, str) else text


# Faults: each turns the right response into a wrong one.
def status(code, body="", **headers):
    return lambda _: Response(body, code, {name.replace("_", "-"): text for name, text in headers.items()})


def body(content):
    return lambda right: replace(right, body=content)


def header(name, value):
    return lambda right: replace(right, headers=right.headers | {name: value})


def maintenance(_):
    return Response(MAINTENANCE)


def hang(right):
    return replace(right, hang=True)


def dropped(right):
    return replace(right, sent=0.5)


def cut_short(right):
    """A proxy passes on half of the body as if it were all."""
    return replace(right, body=right.data[: len(right.data) // 2])


@dataclass
class _Fault:
    path: str
    spoil: object
    after: int
    times: float


class Server:
    def __init__(self, respond):
        self.requests = []
        self.hanging = threading.Event()  # set once a request is being left unanswered
        self._respond, self._faults, self._released = respond, [], threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._released.set()
        self._http.shutdown()
        self._http.server_close()

    def fail(self, path, fault, *, after=0, times=float("inf")):
        """Spoil `times` responses whose path contains `path`, once `after` of them have been good."""
        self._faults.append(_Fault(path, fault, after, times))

    def recover(self):
        self._faults.clear()

    def asked(self, path):
        return [request for request in self.requests if path in request.path]

    def answer(self, request):
        self.requests.append(request)
        response = self._respond(request)
        for fault in [fault for fault in self._faults if fault.path in request.path]:
            fault.after -= 1
            if -fault.times <= fault.after < 0:
                response = fault.spoil(response)
        if response.hang:
            self.hanging.set()
            self._released.wait()
        return response


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Request(url.path, dict(parse_qsl(url.query) + parse_qsl(form)), dict(self.headers))
        response = self.server.owner.answer(request)
        data, headers = response.data, response.headers
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            data, headers = gzip.compress(data, 1), headers | {"Content-Encoding": "gzip"}
        self.send_response(response.status)
        for name, value in {"Content-Length": str(len(data)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[: int(len(data) * response.sent)])
        self.close_connection |= response.sent < 1

    do_POST = do_GET

    def handle(self):
        with suppress(ConnectionError):  # clients give up, and are killed
            super().handle()

    def log_message(self, *_):
        pass
