"""Files, standard input or frames in; protein or paper frames out."""

import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

import polars as pl
from xopen import xopen

from biocurate import progress
from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.blocks import Block, Format, read_blocks
from biocurate.formats.detection import HEAD_BYTES, detect
from biocurate.parallel import map_shards
from biocurate.tables import PAPERS, PROTEINS, Table

Input = PathLike | pl.DataFrame
Inputs = Input | Iterable[Input]
Result = TypeVar("Result")

_EXTENSIONS = re.compile(
    r"(\.(gz|bz2|xz|zst|tsv|tab|csv|txt|dat|xml|jsonl?|gff3?|parquet|xlsx|faa?|fasta|emapper|annotations"
    r"|interproscan|iprscan|ris|nbib|svm))+$",
    re.IGNORECASE,
)


def as_list(inputs: Inputs) -> list[Input]:
    return [inputs] if isinstance(inputs, str | os.PathLike | pl.DataFrame) else list(inputs)


def source_name(given: Input) -> str:
    """What results call an input: its file name without extensions, as GTDB-Tk and CheckM2 name genomes."""
    if isinstance(given, pl.DataFrame):
        return "table"
    name = Path(given).name
    return "stdin" if name == "-" else _EXTENSIONS.sub("", name) or name


def table_of(frame: pl.DataFrame) -> Table:
    return PAPERS if {"title", "abstract"} & set(frame.columns) else PROTEINS


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, or standard input for "-", decompressed."""
    try:
        with Path(path).open("rb") if path != "-" else sys.stdin.buffer as raw:
            yield xopen(raw, "rb", threads=0)
    except (EOFError, zlib.error) as error:
        raise DataError(f"damaged or cut short ({error}); download it again", str(path)) from None


def map_records(
    inputs: Inputs,
    work: Callable[[pl.DataFrame], Result],
    *,
    table: Table | None = None,
    columns: Sequence[str] | None = None,
) -> Iterator[Result]:
    """Yield `work(frame)` for each block of the inputs, in order, using every core and flat memory.

    Frames have exactly `columns` (default: all). Without a `table`, the first input decides it.
    """

    def shards() -> Iterator[Callable[[], pl.DataFrame]]:
        expected = table
        for given in as_list(inputs):
            for found, load in _shards_of(given, columns):
                expected = expected or found
                if found is not expected:
                    name = source_name(given) if isinstance(given, pl.DataFrame) else str(given)
                    raise DataError(f"holds {found.name}, but {expected.name} are needed here", name)
                yield load

    def run(load: Callable[[], pl.DataFrame]) -> tuple[int, Result]:
        frame = load()
        return frame.height, work(frame)

    with progress.track("records") as advance:
        for records, result in map_shards(run, shards()):
            advance(records)
            yield result


def read(inputs: Inputs, *, table: Table | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
    """All records of the inputs in one frame, repeats and deletions included."""
    return pl.concat(map_records(inputs, lambda frame: frame, table=table, columns=columns))


def _shards_of(
    given: Input, columns: Sequence[str] | None
) -> Iterator[tuple[Table, Callable[[], pl.DataFrame]]]:
    source = source_name(given)
    if isinstance(given, pl.DataFrame):
        yield table_of(given), partial(_finish, given, table_of(given), columns, source)
        return
    with open_bytes(given) as stream:
        head = stream.read(HEAD_BYTES)
        form = detect(head, str(given))
        blocks = read_blocks(stream, head, str(given), form.cut)
        for group in [list(blocks)] if form.merge else ([block] for block in blocks):
            yield form.table, partial(_parse, form, group, columns, source)


def _parse(form: Format, blocks: list[Block], columns: Sequence[str] | None, source: str) -> pl.DataFrame:
    wanted = [name for name in columns or form.table.schema if name in form.table.schema]
    frame = pl.concat(form.parse(block, wanted) for block in blocks)
    return _finish(form.merge(frame) if form.merge else frame, form.table, wanted, source)


def _finish(frame: pl.DataFrame, table: Table, columns: Sequence[str] | None, source: str) -> pl.DataFrame:
    frame = table.conform(frame, columns and [name for name in columns if name in table.schema])
    return frame.with_columns(pl.col("source").replace("", source)) if "source" in frame.columns else frame
