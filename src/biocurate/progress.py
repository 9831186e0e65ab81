"""Progress of long work. The library reports it; only the command line shows it, and only on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def track(things: str, total: int | None = None) -> Iterator[Advance]:
    """Yield a function to call with the number of `things` (a plural noun) just done."""
    show = display.get()
    if show is None:
        yield lambda _: None
    else:
        with show(things, total) as advance:
            yield advance
