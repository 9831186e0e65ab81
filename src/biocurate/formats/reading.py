"""Files, standard input or frames in; protein or paper frames out."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, takewhile
from pathlib import Path
from typing import BinaryIO, TypeVar

import polars as pl

from biocurate import progress
from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike
from biocurate.formats.blocks import HEAD_BYTES, read_blocks
from biocurate.formats.detection import detect
from biocurate.formats.identifiers import IDS, fetch_commands
from biocurate.formats.parquet import PARQUET_MAGIC, parquet_columns, read_slices
from biocurate.formats.record_tables import match_columns, require_columns
from biocurate.formats.sheets import open_text
from biocurate.formats.streams import resume, seekable_path
from biocurate.parallel import map_shards
from biocurate.tables import PAPERS, PROTEINS, Table

Input = PathLike | pl.DataFrame
Inputs = Input | Iterable[Input]
Result = TypeVar("Result")
Load = Callable[[], pl.DataFrame]

_EXTENSIONS = re.compile(
    r"(\.(gz|bz2|xz|zst|tsv|tab|csv|txt|dat|xml|jsonl?|gff3?|parquet|xlsx|faa?|fasta|emapper|annotations"
    r"|interproscan|iprscan|ris|nbib|svm|ndjson|xls|fna|gbk|gbff))+$",
    re.IGNORECASE,
)


def as_list(inputs: Inputs | pl.LazyFrame | None) -> list[Input]:
    if isinstance(inputs, pl.LazyFrame):
        return [inputs.collect()]
    if isinstance(inputs, str | os.PathLike | pl.DataFrame):
        return [inputs]
    return [] if inputs is None else list(inputs)


def source_name(given: Input) -> str:
    """What results call an input: its file name without extensions, as GTDB-Tk and CheckM2 name genomes."""
    if isinstance(given, pl.DataFrame):
        return "table"
    name = Path(given).name
    return "stdin" if name == "-" else _EXTENSIONS.sub("", name) or name


def source_names(inputs: Inputs) -> list[str]:
    """`source_name` for each input, but with enough of the path to tell different files of one name apart."""
    given = as_list(inputs)
    names = [source_name(item) for item in given]
    frames = [index for index, item in enumerate(given) if isinstance(item, pl.DataFrame)]
    for number, index in enumerate(frames if frames[1:] else (), 1):
        names[index] += f" {number}"
    namesakes: dict[str, dict[int, Path]] = {}
    for index, item in enumerate(given):
        if not isinstance(item, pl.DataFrame):
            namesakes.setdefault(names[index], {})[index] = Path(item).absolute()
    for name, paths in namesakes.items():
        distinct = set(paths.values())
        if len(distinct) > 1:
            levels = zip(*(path.parent.parts for path in distinct), strict=False)
            shared = sum(1 for _ in takewhile(lambda level: len(set(level)) == 1, levels))
            folders_differ = len({path.parent for path in distinct}) == len(distinct)
            for index, path in paths.items():
                names[index] = "/".join((*path.parent.parts[shared:], name if folders_differ else path.name))
    return names


def table_of(frame: pl.DataFrame) -> Table:
    return PAPERS if {"title", "abstract"} & set(frame.columns) else PROTEINS


def map_records(
    inputs: Inputs,
    work: Callable[[pl.DataFrame], Result],
    *,
    table: Table | None = None,
    columns: Sequence[str] | None = None,
    sources: Sequence[str] | None = None,
) -> Iterator[Result]:
    """Yield `work(frame)` for each block of the inputs, in order, using every core and flat memory.

    Frames have exactly `columns` (default: all). Without a `table`, the first input decides it.
    `sources` names the inputs (default: `source_names`).
    """
    given = as_list(inputs)
    if not given:
        raise UsageError("no input was given")

    def shards() -> Iterator[Load]:
        expected = table
        for item, source in zip(given, sources or source_names(given), strict=True):
            name = source if isinstance(item, pl.DataFrame) else str(item)
            for found, load in _shards_of(item, columns, source):
                if found is IDS:
                    problem = "holds only ids, with no column of titles, abstracts or annotations"
                    raise DataError(f"{problem}; get the records with {fetch_commands(load(), name)}", name)
                expected = expected or found
                if found is not expected:
                    raise DataError(f"holds {found.name}, but {expected.name} are needed here", name)
                yield load

    def run(load: Load) -> tuple[int, Result]:
        frame = load()
        return frame.height, work(frame)

    with progress.track("records") as advance:
        for records, result in map_shards(run, shards()):
            advance(records)
            yield result


def read(inputs: Inputs, *, table: Table | None = None, columns: Sequence[str] | None = None) -> pl.DataFrame:
    """All records of the inputs in one frame, repeats and deletions included."""
    return pl.concat(map_records(inputs, lambda frame: frame, table=table, columns=columns))


def frames_of(given: Input) -> Iterator[pl.DataFrame]:
    """The frames of one input, whatever it holds: proteins, papers or only ids."""
    return map_shards(lambda shard: shard[1](), _shards_of(given, None, source_name(given)))


def _shards_of(given: Input, columns: Sequence[str] | None, source: str) -> Iterator[tuple[Table, Load]]:
    def finish(table: Table, load: Load) -> pl.DataFrame:
        frame = table.conform(load(), _wanted(table, columns))
        return (
            frame.with_columns(pl.col("source").replace("", source)) if "source" in frame.columns else frame
        )

    for table, load in (
        [_frame_shard(given)] if isinstance(given, pl.DataFrame) else _file_shards(given, columns)
    ):
        yield table, partial(finish, table, load)


def _wanted(table: Table, columns: Sequence[str] | None) -> list[str]:
    chosen = table.schema if columns is None or table is IDS else columns
    return [name for name in chosen if name in table.schema]


def _frame_shard(frame: pl.DataFrame) -> tuple[Table, Load]:
    """A frame in a table's own names and types passes as it is; any other is read as a file would be."""
    if set(frame.columns) == IDS.schema.keys():
        return IDS, lambda: frame
    table, matched = table_of(frame), match_columns(frame.columns)
    is_typed = all(table.schema.get(name, dtype) == dtype for name, dtype in frame.schema.items())
    if (
        is_typed
        and "id" in frame.columns
        and frame.width > 1
        and (not matched or matched.has_own_names(table))
    ):
        return table, lambda: frame
    matched = require_columns(frame.columns, "table")
    return matched.table, partial(matched.records, frame, "table")


def _file_shards(path: PathLike, columns: Sequence[str] | None) -> Iterator[tuple[Table, Load]]:
    with open_text(path) as stream:
        head = stream.read(HEAD_BYTES)
        if head.startswith(PARQUET_MAGIC) and b"\0" in head:
            yield from _parquet_shards(path, resume(head, stream), columns)
            return
        form = detect(head, str(path))
        wanted = _wanted(form.table, columns)
        blocks = read_blocks(stream, head, str(path), form.cut, form.block_bytes)
        if form.merge is None:
            yield from ((form.table, partial(form.parse, block, wanted)) for block in blocks)
            return
        merge, first = form.merge, next(blocks)
        if first.last:  # small files are parsed side by side, large ones block by block
            yield form.table, lambda: merge(form.parse(first, wanted))
        else:
            frames = list(map_shards(lambda block: form.parse(block, wanted), chain([first], blocks)))
            yield form.table, lambda: merge(pl.concat(frames))


def _parquet_shards(
    path: PathLike, stream: BinaryIO, columns: Sequence[str] | None
) -> Iterator[tuple[Table, Load]]:
    with seekable_path(path, stream, PARQUET_MAGIC) as local:
        matched = require_columns(parquet_columns(local, str(path)), str(path))
        for cells in read_slices(local, str(path), matched.needed(_wanted(matched.table, columns))):
            yield matched.table, partial(matched.records, cells, str(path))
