"""Serve a project's review page."""

import errno
import logging
import secrets
import socket
from collections.abc import Callable
from urllib.parse import urlencode

import uvicorn

from biocurate.api.review import open_review
from biocurate.errors import ServiceError, UsageError
from biocurate.files import PathLike
from biocurate.project.decisions import default_curator
from biocurate.web.app import create_app
from biocurate.web.guard import is_loopback

log = logging.getLogger(__name__)

MIN_TOKEN = 16


def serve(
    folder: PathLike,
    *,
    host: str = "127.0.0.1",
    port: int = 8421,
    token: str | None = None,
    curator: str | None = None,
    on_ready: Callable[[str], None] = lambda address: None,
) -> None:
    """Serve the page until interrupted, first calling `on_ready` with its address.

    Visitors need `token` if one is given. On any address but loopback, one is made if none is.
    """
    token = token_for(host, token)
    # Behind a token the page is shared, so the login of whoever started it is nobody's default name.
    curator = curator or (None if token else default_curator())
    with _listen(host, port) as listener, open_review(folder) as review:
        port = listener.getsockname()[1]
        app = create_app(review, token=token, curator=curator, port=port)
        config = uvicorn.Config(
            app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=5
        )
        log.info("The review page is ready. Each decision is saved at once; press Ctrl-C to stop.")
        on_ready(_address(host, port, token))
        uvicorn.Server(config).run([listener])


def token_for(host: str, given: str | None) -> str | None:
    """The token that visitors need on this address, if any."""
    if given and (len(given) < MIN_TOKEN or not given.isascii()):
        raise UsageError(f"the token must have at least {MIN_TOKEN} characters, all ASCII")
    return given or (None if is_loopback(host) else secrets.token_urlsafe(24))


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            problem = f"port {port} is in use, perhaps by a review page that is still open"
            raise ServiceError(f"{problem}; stop that, or choose another with --port") from None
        raise ServiceError(
            f"cannot listen on {host}, port {port}: {error.strerror}; check --host and --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms
    return listener


def _address(host: str, port: int, token: str | None) -> str:
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?{urlencode({'token': token})}" if token else "")
