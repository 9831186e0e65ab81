"""Parquet files in and out, a slice at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from queue import Full, Queue
from typing import BinaryIO, cast

import polars as pl
from polars.io.plugins import register_io_source

from biocurate.errors import DataError

PARQUET_MAGIC = b"PAR1"
SLICE_ROWS = 20_000


@contextmanager
def _refusing_damage(file: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"a damaged or unfinished Parquet file ({cause}); write it again", file) from None


def parquet_columns(path: Path, file: str) -> list[str]:
    with _refusing_damage(file):
        return pl.scan_parquet(path, glob=False).collect_schema().names()


def read_slices(path: Path, file: str, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Yield `columns` of the file, at least one frame."""
    with _refusing_damage(file):
        scan = pl.scan_parquet(path, glob=False).select(columns)
        for start in range(0, scan.select(pl.len()).collect().item() or 1, SLICE_ROWS):
            yield scan.slice(start, SLICE_ROWS).collect()


class _Outlet:
    """Stands between Polars and a stream, to keep its OSError, and its file descriptor, out of Polars."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self.error: BaseException | None = None

    def write(self, data: bytes) -> int:
        try:
            if self.error is None:  # after a failure, no footer makes the rows so far look whole
                self._stream.write(data)
        except OSError as error:
            self.error = error
        return len(data)

    def flush(self) -> None:
        pass


def write_parquet(frames: Iterator[pl.DataFrame], stream: BinaryIO) -> None:
    """Write frames as they come.

    Polars' sink pulls its rows, so it runs in a thread and is fed by a queue: the work that makes the frames,
    its errors and Ctrl-C all stay in the caller's thread.
    """
    first, outlet = next(frames, pl.DataFrame()), _Outlet(stream)
    waiting: Queue[pl.DataFrame | None] = Queue(maxsize=2)

    def take(*_: object) -> Iterator[pl.DataFrame]:
        while (frame := waiting.get()) is not None:
            yield frame

    def hand_over(frame: pl.DataFrame | None) -> None:
        while not sink.done():
            with suppress(Full):
                waiting.put(frame, timeout=0.1)
                break

    source = register_io_source(take, schema=first.schema)
    with ThreadPoolExecutor(1) as pool:
        target = cast(BinaryIO, outlet)
        sink = pool.submit(source.sink_parquet, target, compression_level=1, row_group_size=SLICE_ROWS)
        try:
            for frame in chain([first], frames):
                hand_over(frame)
                if outlet.error or sink.done():
                    break
        except BaseException as error:
            outlet.error = error
            raise
        finally:
            hand_over(None)
    sink.result()
    if outlet.error:
        raise outlet.error
