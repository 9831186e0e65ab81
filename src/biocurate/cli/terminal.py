"""Messages and progress on standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from biocurate.progress import Advance

_PATIENCE_SECONDS = 1.0


class StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"biocurate: {record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


@contextmanager
def show_progress(things: str, total: int | None) -> Iterator[Advance]:
    """A bar with a rate. Quick work shows none, and does not pay for importing Rich."""
    start, done, bar = time.monotonic(), 0, None

    def advance(more: int) -> None:
        nonlocal done, bar
        done += more
        seconds = time.monotonic() - start
        if seconds < _PATIENCE_SECONDS:
            return
        if bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TimeElapsedColumn

            columns = (BarColumn(), "{task.description}", TimeElapsedColumn())
            bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.add_task("", total=total)
            bar.start()
        bar.update(bar.task_ids[0], completed=done, description=f"{done:,} {things}, {done / seconds:,.0f}/s")

    try:
        yield advance
    finally:
        if bar is not None:
            bar.stop()
