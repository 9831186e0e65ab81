"""When to ask a service, when to ask again, and when to give up."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic, sleep
from typing import TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from biocurate.errors import DataError, ServiceError
from biocurate.sources.replies import BadReply, Unavailable

log = logging.getLogger(__name__)

_NOTED_WAIT, _LONGEST_BACK_OFF, _LONGEST_WAIT = 10, 60, 300  # seconds
_RETRIED = (BadReply, DataError, httpx.TransportError, httpx.DecodingError)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Service:
    key: str  # in `Settings.urls`
    name: str
    spacing: float = 0.1  # seconds from one request to the next


class Patience:
    """One service's rate limit and retries. Once it proves to be out of reach, it is not asked again."""

    def __init__(self, service: Service, retries: int) -> None:
        self._service, self._retries = service, retries
        self._last_asked: float | None = None
        self._has_answered = False
        self._out_of_reach: str | None = None

    def run(self, attempt: Callable[[], Result]) -> Result:
        if self._out_of_reach:
            raise Unavailable(self._out_of_reach)
        retrying = Retrying(
            retry=retry_if_exception_type(_RETRIED),
            before=self._pace,
            stop=self._is_hopeless,
            wait=_wait,
            sleep=sleep,
            before_sleep=self._note,
            reraise=True,
        )
        try:
            result = retrying(attempt)
        except _RETRIED as error:
            message = f"{self._service.name} failed: {_describe(error)}; try again later"
            if (
                isinstance(error, httpx.ConnectError | httpx.TimeoutException)
                or _asked_wait(error) > _LONGEST_WAIT
            ):
                self._out_of_reach = message
            raise Unavailable(message) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ServiceError(f"{self._service.name} failed: {error}") from None
        self._has_answered = True
        return result

    def _pace(self, _: RetryCallState) -> None:
        if self._last_asked is not None:
            sleep(max(0, self._last_asked + self._service.spacing - monotonic()))
        self._last_asked = monotonic()

    def _is_hopeless(self, state: RetryCallState) -> bool:
        # No connection at all, from the first request on, usually means that this machine is offline.
        self._has_answered |= not isinstance(_error(state), httpx.ConnectError | httpx.ConnectTimeout)
        retries = self._retries if self._has_answered else min(self._retries, 1)
        return state.attempt_number > retries or _wait(state) > _LONGEST_WAIT

    def _note(self, state: RetryCallState) -> None:
        if (wait := state.upcoming_sleep) >= _NOTED_WAIT:
            log.info("%s: %s; trying again in %.0f s.", self._service.name, _describe(_error(state)), wait)


def _error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _wait(state: RetryCallState) -> float:
    back_off = min(_LONGEST_BACK_OFF, 0.25 * 2.0 ** min(state.attempt_number, 10))
    return max(back_off, _asked_wait(_error(state)))


def _asked_wait(error: BaseException | None) -> float:
    """Retry-After gives either seconds or a date."""
    header = error.retry_after if isinstance(error, BadReply) else ""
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
