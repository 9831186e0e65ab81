"""The one HTTP client, which asks until a service answers properly, and resumes what was interrupted."""

from collections.abc import Callable, Collection, Mapping
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import NoReturn, Self, TypeVar

import httpx

from biocurate import __version__, progress
from biocurate.errors import ServiceError, UsageError
from biocurate.sources.patience import Patience, Service
from biocurate.sources.replies import BadReply, Reply, SavedReplies, one_line, refuse_web_page
from biocurate.sources.settings import Settings, url_variable

MAX_REPLY_BYTES = 256 * 2**20
MAX_DOWNLOAD_BYTES = 2 * 2**30
_TIMEOUTS_PER_REPLY = 10  # a reply that trickles in for this many timeouts is given up too

Result = TypeVar("Result")
Parse = Callable[[Reply], Result]  # may raise BadReply or DataError, to have the request made again


class Client:
    def __init__(self, settings: Settings, saved: SavedReplies | None = None) -> None:
        self.settings = settings
        self._saved = saved
        self._patience: dict[Service, Patience] = {}
        self._http = httpx.Client(
            timeout=httpx.Timeout(settings.timeout, connect=min(settings.timeout, 10)),
            headers={"User-Agent": f"biocurate/{__version__}"},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def url(self, service: Service, path: str, **params: str | int) -> str:
        try:
            return str(httpx.URL(f"{self.settings.urls[service.key]}/{path}", params=params or None))
        except httpx.InvalidURL as error:
            raise UsageError(f"cannot ask {service.name}: {error}; check its address and the query") from None

    def get(self, service: Service, url: str, parse: Parse[Result], *, allow: Collection[int] = ()) -> Result:
        """`parse(reply)` for a reply that succeeded, or has a status to `allow`."""
        return self._ask(service, self._http.build_request("GET", url), parse, url, allow)

    def post(
        self,
        service: Service,
        url: str,
        parse: Parse[Result],
        form: Mapping[str, str | int],
        *,
        name: str | None,
    ) -> Result:
        """As `get`, for a `form` that may hold the API key: no redirect is followed, which would resend it.

        A reply is saved for resuming only if it has a `name`.
        """
        return self._ask(service, self._http.build_request("POST", url, data=form), parse, name, ())

    def download(
        self, service: Service, url: str, partial: Path, check: Callable[[Path], Result]
    ) -> tuple[Result, str]:
        """Complete the file `partial`, from where an earlier attempt or run left it.

        Returns `check(partial)`, and when the server says that the file last changed.
        """
        version = partial.with_name(f"{partial.name}.version")

        def attempt() -> tuple[Result, str]:
            headers = {"Accept-Encoding": "identity"}  # ranges count the bytes as sent
            if partial.exists() and version.exists() and (tag := version.read_text(encoding="utf-8")):
                headers |= {"Range": f"bytes={partial.stat().st_size}-", "If-Range": tag}
            with self._http.stream("GET", url, headers=headers, follow_redirects=True) as response:
                changed = response.headers.get("last-modified", "")
                if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                    partial.unlink(missing_ok=True)
                    raise BadReply("it would not resume the download")
                if not response.is_success:
                    _refuse(service, self._read(response))
                if response.status_code != httpx.codes.PARTIAL_CONTENT:
                    partial.unlink(missing_ok=True)
                    version.write_text(changed or response.headers.get("etag", ""), encoding="utf-8")
                _append(response, partial)
            version.unlink(missing_ok=True)  # so that a file that fails the check is fetched afresh
            with partial.open("rb") as stream:
                refuse_web_page(stream.read(1024))
            return check(partial), changed

        return self._persist(service, attempt)

    def _ask(
        self,
        service: Service,
        request: httpx.Request,
        parse: Parse[Result],
        name: str | None,
        allow: Collection[int],
    ) -> Result:
        saved = self._saved if name else None
        if saved and (earlier := saved.load(name)):
            return parse(earlier)

        def attempt() -> Result:
            sent = self._http.send(request, stream=True, follow_redirects=request.method == "GET")
            with closing(sent) as response:
                reply = self._read(response)
            if not response.is_success and reply.status not in allow:
                _refuse(service, reply)
            refuse_web_page(reply.body)
            result = parse(reply)
            if saved:
                saved.save(name, reply)
            return result

        return self._persist(service, attempt)

    def _persist(self, service: Service, attempt: Callable[[], Result]) -> Result:
        return self._patience.setdefault(service, Patience(service, self.settings.retries)).run(attempt)

    def _read(self, response: httpx.Response) -> Reply:
        deadline = monotonic() + _TIMEOUTS_PER_REPLY * self.settings.timeout
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise ServiceError(
                    f"{response.url.host} sent a reply over {MAX_REPLY_BYTES >> 20} MB, the limit"
                )
            if monotonic() > deadline:
                raise BadReply("its reply was too slow to arrive")
        # NCBI quotes the key in its complaints. Removed here, it can reach no message or file.
        if self.settings.api_key and response.request.method == "POST":
            body = body.replace(self.settings.api_key.encode(), b"(key)")
        return Reply(response.status_code, dict(response.headers), bytes(body))


def _refuse(service: Service, reply: Reply) -> NoReturn:
    status = f"HTTP {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".strip()
    if reply.status in (408, 429) or reply.status >= 500:
        raise BadReply(status, reply.headers.get("retry-after", ""))
    if reply.status < 400 or reply.status == httpx.codes.NOT_FOUND:
        raise ServiceError(
            f"{service.name} answered {status}; check its address ({url_variable(service.key)})"
        )
    reason = reply.excerpt()
    with suppress(BadReply):
        content = reply.json()
        reason = "; ".join(map(str, content.get("messages", []))) or str(content.get("error", reason))
    raise ServiceError(f"{service.name} refused the request ({status}): {one_line(reason)}")


def _append(response: httpx.Response, partial: Path) -> None:
    length = response.headers.get("content-length", "")
    total = int(length) if length.isdecimal() else None
    with partial.open("ab") as file, progress.track("bytes", total) as advance:
        for chunk in response.iter_bytes():
            advance(file.write(chunk))
            if file.tell() > MAX_DOWNLOAD_BYTES:
                raise ServiceError(f"{partial.name} is over {MAX_DOWNLOAD_BYTES >> 30} GB, the limit")
