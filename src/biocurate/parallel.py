"""The one way to spread work: a function mapped over shards by a `concurrent.futures` executor."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from biocurate.errors import ServiceError, UsageError

Shard = TypeVar("Shard")
Result = TypeVar("Result")


def cores() -> int:
    """The cores that this process may use, which under Slurm or Docker is fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_shards(
    work: Callable[[Shard], Result],
    shards: Iterable[Shard],
    executor: Executor | None = None,
    ahead: int | None = None,
) -> Iterator[Result]:
    """Yield `work(shard)` in order, with at most `ahead` shards in hand, so memory stays flat.

    Without an executor it uses threads: Polars and NumPy release the GIL, and Polars does not survive a fork.
    """
    workers = min(cores(), 8)
    pending: deque[Future[Result]] = deque()
    with ExitStack() as stack:
        # The spare thread works while another waits for the GIL.
        pool = executor or stack.enter_context(ThreadPoolExecutor(workers + 1))
        try:
            for shard in shards:
                pending.append(pool.submit(work, shard))
                if len(pending) > (ahead or workers):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


@contextmanager
def cluster(scheduler: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at this address. Dask redoes the shards of a worker that dies."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UsageError("--scheduler needs Dask; install biocurate with its 'cluster' extra") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ServiceError(f"no Dask scheduler at {scheduler} ({error}); start one: dask scheduler") from None
    with client:
        try:
            yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        except KilledWorker as error:
            raise ServiceError(f"workers keep dying on one file; give them more memory ({error})") from None
