"""Asking for many records a few at a time."""

from collections.abc import Iterator, Sequence
from datetime import date

from biocurate import progress
from biocurate.errors import ServiceError

Window = tuple[date, date]  # both days included
ALL_TIME = (date(1700, 1, 1), date(3000, 1, 1))


def in_batches(ids: Sequence[str], size: int, things: str) -> Iterator[Sequence[str]]:
    """Yield `size` ids at a time, reporting progress in `things`."""
    with progress.track(things, len(ids)) as advance:
        for start in range(0, len(ids), size):
            yield (batch := ids[start : start + size])
            advance(len(batch))


def refuse_too_many(service: str, found: int, most: int | None) -> None:
    if most is not None and found > most:
        raise ServiceError(f"{service} finds {found:,} records, over the limit of {most:,}; narrow the query")


def refuse_shortfall(service: str, promised: int, received: int) -> None:
    """More than was promised is no fault: records arrive while a long fetch runs."""
    if received < promised:
        raise ServiceError(f"{service} promised {promised:,} records but sent {received:,}; try again")
