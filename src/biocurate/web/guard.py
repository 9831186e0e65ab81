"""Who may talk to the page, and how much they may send."""

import secrets
from ipaddress import ip_address
from urllib.parse import quote, unquote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

UPLOAD_PATH = "/sources/add"
MAX_FORM_BYTES = 1_000_000
MAX_UPLOAD_BYTES = 500_000_000

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """ASGI middleware that keeps out other sites in the curator's browser and, with a token, other people."""

    def __init__(self, app: ASGIApp, *, token: str | None, port: int) -> None:
        self.app, self.token = app, token
        self.cookie = f"biocurate_token_{port}"  # browsers share cookies between ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = None
        if scope["type"] == "http":
            request = Request(scope)
            check_visitor = self._check_token if self.token else _check_host
            answer = check_visitor(request) or _check_origin(request) or _check_size(request)
        await (answer or self.app)(scope, receive, send_with_headers)

    def _check_token(self, request: Request) -> Response | None:
        """This guards the Host too, since a browser sends the cookie only to the host that set it."""
        if self._is_token(given := request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)  # takes the token out of the address bar
            secure = request.scope["scheme"] == "https"
            response.set_cookie(self.cookie, quote(given), httponly=True, samesite="lax", secure=secure)
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(unquote(request.cookies.get(self.cookie, ""))):
            return None
        return PlainTextResponse(
            "Open the whole address that `biocurate review` printed, with its token.", 401
        )

    def _is_token(self, given: str) -> bool:
        return self.token is not None and secrets.compare_digest(given.encode(), self.token.encode())


def _check_host(request: Request) -> Response | None:
    """Another site can point its own name at this computer, but cannot change the name that is sent."""
    host = request.headers.get("host", "")
    name, _, port = host.rpartition(":")
    if is_loopback(name if port.isdigit() else host):
        return None
    return PlainTextResponse("This page answers only at localhost or 127.0.0.1.", 403)


def _check_origin(request: Request) -> Response | None:
    host, origin = request.headers.get("host"), request.headers.get("origin")
    foreign = origin not in (None, f"http://{host}", f"https://{host}")
    if request.method not in ("GET", "HEAD"):
        foreign |= request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return PlainTextResponse("Requests from other sites are refused.", 403) if foreign else None


def _check_size(request: Request) -> Response | None:
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("A request must state its length.", 411)
    limit = MAX_UPLOAD_BYTES if request.scope["path"] == UPLOAD_PATH else MAX_FORM_BYTES
    if int(request.headers.get("content-length", 0)) <= limit:
        return None
    advice = "add large files with `biocurate project add`"
    return PlainTextResponse(f"This is more than the limit of {limit // 1_000_000} MB; {advice}.", 413)
