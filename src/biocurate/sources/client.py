"""The one HTTP client: timeouts, each service's rate limit, retries with back-off, and resuming."""

import logging
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from time import monotonic, sleep
from typing import Self, TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from biocurate import __version__, progress
from biocurate.errors import DataError, ServiceError
from biocurate.sources.replies import BadReply, Reply, SavedReplies, Unavailable, refuse_web_page
from biocurate.sources.settings import Settings, url_variable

log = logging.getLogger(__name__)

MAX_REPLY_BYTES = 256 * 2**20
MAX_DOWNLOAD_BYTES = 2 * 2**30
_NOTED_WAIT, _LONGEST_WAIT = 10, 300  # seconds
_TIMEOUTS_PER_REPLY = 10  # a reply that trickles in for this many timeouts is given up too
_RETRIED = (BadReply, DataError, httpx.TransportError, httpx.DecodingError)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Service:
    key: str  # in `Settings.urls`
    name: str
    spacing: float = 0.1  # seconds from one request to the next


class Client:
    """Asks services until they answer properly. One that stays down is not asked again by this client."""

    def __init__(self, settings: Settings, saved: SavedReplies | None = None) -> None:
        self.settings = settings
        self._saved = saved
        self._last_asked: dict[str, float] = {}
        self._heard_from: set[str] = set()
        self._unreachable: dict[str, str] = {}
        self._http = httpx.Client(
            timeout=httpx.Timeout(settings.timeout, connect=min(settings.timeout, 10)),
            headers={"User-Agent": f"biocurate/{__version__}"},
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def url(self, service: Service, path: str, **params: str | int) -> str:
        return str(httpx.URL(f"{self.settings.urls[service.key]}/{path}", params=params or None))

    def get(
        self, service: Service, url: str, parse: Callable[[Reply], Result], *, allow: Collection[int] = ()
    ) -> Result:
        """`parse(reply)`, retried if it raises BadReply or DataError. Statuses to `allow` reach it too."""
        return self._ask(
            service, url, lambda: self._http.stream("GET", url, follow_redirects=True), parse, allow
        )

    def post(
        self,
        service: Service,
        url: str,
        parse: Callable[[Reply], Result],
        form: Mapping[str, str | int],
        private: Mapping[str, str],
    ) -> Result:
        """As `get`. `private` fields are never saved, and no redirect is followed: it would resend them."""
        fields = {**form, **private}
        return self._ask(service, [url, form], lambda: self._http.stream("POST", url, data=fields), parse, ())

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
                if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                    partial.unlink(missing_ok=True)
                    raise BadReply("it would not resume the download")
                if not response.is_success:
                    self._refuse(service, self._read(response))
                if response.status_code != httpx.codes.PARTIAL_CONTENT:
                    partial.unlink(missing_ok=True)
                    tag = response.headers.get("last-modified") or response.headers.get("etag", "")
                    version.write_text(tag, encoding="utf-8")
                _append(response, partial)
            version.unlink(missing_ok=True)  # so that a file that fails the check is fetched afresh
            with partial.open("rb") as stream:
                refuse_web_page(stream.read(1024))
            return check(partial), response.headers.get("last-modified", "")

        return self._retry(service, attempt)

    def _ask(
        self,
        service: Service,
        request: object,
        send: Callable[[], AbstractContextManager[httpx.Response]],
        parse: Callable[[Reply], Result],
        allow: Collection[int],
    ) -> Result:
        if self._saved and (earlier := self._saved.load(request)):
            return parse(earlier)

        def attempt() -> Result:
            with send() as response:
                reply = self._read(response)
            if not response.is_success and reply.status not in allow:
                self._refuse(service, reply)
            refuse_web_page(reply.body)
            result = parse(reply)
            if self._saved:
                self._saved.save(request, reply)
            return result

        return self._retry(service, attempt)

    def _read(self, response: httpx.Response) -> Reply:
        deadline = monotonic() + _TIMEOUTS_PER_REPLY * self.settings.timeout
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise ServiceError(
                    f"{response.url.host} sent a reply over the limit of {MAX_REPLY_BYTES >> 20} MB"
                )
            if monotonic() > deadline:
                raise BadReply("its reply was too slow to arrive")
        # NCBI quotes the key in its complaints. Removed here, it can reach no message or file.
        if key := self.settings.api_key:
            body = body.replace(key.encode(), b"(key)")
        kept = {name: value for name, value in response.headers.items() if name != "set-cookie"}
        return Reply(response.status_code, kept, bytes(body))

    def _refuse(self, service: Service, reply: Reply) -> None:
        status = f"HTTP {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".strip()
        if reply.status in (408, 429) or reply.status >= 500:
            raise BadReply(status, _retry_after(reply.headers.get("retry-after", "")))
        if reply.status < 400 or reply.status == httpx.codes.NOT_FOUND:
            raise ServiceError(
                f"{service.name} answered {status}; check its address ({url_variable(service.key)})"
            )
        reason = reply.excerpt()
        with suppress(BadReply):
            content = reply.json()
            reason = "; ".join(map(str, content.get("messages", []))) or str(content.get("error", reason))
        raise ServiceError(f"{service.name} refused the request ({status}): {reason}")

    def _retry(self, service: Service, attempt: Callable[[], Result]) -> Result:
        if service.key in self._unreachable:
            raise Unavailable(self._unreachable[service.key])

        def paced() -> Result:
            if service.key in self._last_asked:
                sleep(max(0, self._last_asked[service.key] + service.spacing - monotonic()))
            self._last_asked[service.key] = monotonic()
            return attempt()

        def is_hopeless(state: RetryCallState) -> bool:
            # No connection at all, from the first request on, means that this machine is offline.
            if not isinstance(_error(state), httpx.ConnectError | httpx.ConnectTimeout):
                self._heard_from.add(service.key)
            retries = (
                self.settings.retries if service.key in self._heard_from else min(self.settings.retries, 1)
            )
            return state.attempt_number > retries or _wait(state) > _LONGEST_WAIT

        def note(state: RetryCallState) -> None:
            if state.upcoming_sleep >= _NOTED_WAIT:
                problem = _describe(_error(state))
                log.info("%s: %s; trying again in %.0f s.", service.name, problem, state.upcoming_sleep)

        retrying = Retrying(
            retry=retry_if_exception_type(_RETRIED),
            stop=is_hopeless,
            wait=_wait,
            sleep=sleep,
            before_sleep=note,
            reraise=True,
        )
        try:
            result = retrying(paced)
        except _RETRIED as error:
            message = f"{service.name} failed: {_describe(error)}; try again later"
            if isinstance(error, httpx.ConnectError | httpx.TimeoutException):
                self._unreachable[service.key] = message
            raise Unavailable(message) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServiceError(f"{service.name} failed: {error}") from None
        self._heard_from.add(service.key)
        return result


def _append(response: httpx.Response, partial: Path) -> None:
    length = response.headers.get("content-length", "")
    with (
        partial.open("ab") as file,
        progress.track("bytes", int(length) if length.isdecimal() else None) as advance,
    ):
        for chunk in response.iter_bytes():
            advance(file.write(chunk))
            if file.tell() > MAX_DOWNLOAD_BYTES:
                raise ServiceError(f"{response.url} is over the limit of {MAX_DOWNLOAD_BYTES >> 30} GB")


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: RetryCallState) -> float:
    error = _error(state)
    back_off = min(60.0, 0.25 * 2.0 ** min(state.attempt_number, 10))
    return max(back_off, error.retry_after if isinstance(error, BadReply) else 0)


def _retry_after(header: str) -> float:
    """The header gives either seconds or a date."""
    if header.isdecimal():
        return float(header)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    return 0


def _describe(error: BaseException | None) -> str:
    if isinstance(error, httpx.TimeoutException):
        return f"{error.request.url.host} did not answer in time"
    if isinstance(error, httpx.ConnectError):
        return f"cannot connect to {error.request.url.host} ({error})"
    if isinstance(error, httpx.HTTPError):
        return f"its reply broke off ({error})"
    return f"its reply could not be read ({error.problem})" if isinstance(error, DataError) else str(error)
