"""Streaming work over many records: in threads here, or file by file on a Dask cluster."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from biocurate import __version__, progress
from biocurate.api.result_folder import InputFile, ResultFolder
from biocurate.errors import UsageError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.reading import Inputs, as_list, map_records, source_names
from biocurate.formats.writing import write_table
from biocurate.parallel import cluster, map_shards
from biocurate.tables import Table

Result = TypeVar("Result")

_FILES_IN_FLIGHT = 256


@dataclass
class Part:
    """The result for one shard, with counts that add up over shards."""

    frame: pl.DataFrame
    counts: Counter[str] = field(default_factory=Counter)


Work = Callable[[pl.DataFrame], Part]
Check = Callable[[Counter[str]], None]
Job = Callable[[InputFile], Iterator[Part]]


def spread(
    inputs: Inputs,
    work: Work,
    *,
    table: Table | None = None,
    columns: Sequence[str] | None = None,
    scheduler: str | None = None,
) -> Iterator[Part]:
    """Yield `work(frame)` for each block of the inputs, in order, wherever it is computed."""
    if scheduler is None:
        yield from map_records(inputs, work, table=table, columns=columns)
    else:
        job = partial(_parts_of, work=work, table=table, columns=columns)
        for parts in _map_files(partial(_all_parts, job), _files(inputs), scheduler):
            yield from parts


def deliver(
    inputs: Inputs,
    work: Work,
    *,
    table: Table | None = None,
    columns: Sequence[str] | None = None,
    scheduler: str | None = None,
    output: PathLike | None = None,
    format: str | None = None,
    settings: Callable[[], str] = str,
    check: Check = lambda _: None,
) -> Counter[str]:
    """Stream the results to standard output, a file, or a folder, and return the summed counts.

    A folder gets a file for each input. Running again skips the inputs that are done, provided that
    `settings()`, which stands for all else that decides the results, is the same. `check` sees the counts
    before a file is put in place, and may refuse it.
    """
    inputs = as_list(inputs)
    if output is not None and (str(output).endswith(("/", os.sep)) or Path(output).is_dir()):
        job = partial(_parts_of, work=work, table=table, columns=columns)
        folder = ResultFolder(Path(output).absolute(), format or "tsv", f"{__version__} {settings()}")
        counts, files = folder.resume(_files(inputs))
        counts = sum(_map_files(partial(_make_result, folder, job), files, scheduler), counts)
        folder.remove_drafts()
        check(counts)
        return counts
    refuse_overwrite(output, inputs)
    parts = spread(inputs, work, table=table, columns=columns, scheduler=scheduler)
    return _write(parts, output, format, check)


def _write(
    parts: Iterable[Part], output: PathLike | None, format: str | None, check: Check = lambda _: None
) -> Counter[str]:
    counts: Counter[str] = Counter()

    def frames() -> Iterator[pl.DataFrame]:
        for part in parts:
            counts.update(part.counts)
            yield part.frame
        check(counts)

    write_table(frames(), output, format)
    return counts


def _parts_of(file: InputFile, **how: Any) -> Iterator[Part]:
    return map_records(file.path, sources=[file.source], **how)


def _all_parts(job: Job, file: InputFile) -> list[Part]:
    return list(job(file))


def _make_result(folder: ResultFolder, job: Job, file: InputFile) -> Counter[str]:
    with folder.result(file) as (path, counts):
        counts.update(_write(job(file), path, folder.format))
    return counts


def _files(inputs: Inputs) -> list[InputFile]:
    inputs = as_list(inputs)
    paths = [given for given in inputs if not isinstance(given, pl.DataFrame) and given != "-"]
    if len(paths) < len(inputs):
        raise UsageError("a cluster or an output folder needs input files, not stdin or a frame")
    return [
        InputFile(Path(path).absolute(), name) for path, name in zip(paths, source_names(paths), strict=True)
    ]


def _map_files(
    work: Callable[[InputFile], Result], files: list[InputFile], scheduler: str | None
) -> Iterator[Result]:
    if scheduler is None:
        yield from map(work, files)
        return
    with cluster(scheduler) as executor, progress.track("files", len(files)) as advance:
        for result in map_shards(work, files, executor, ahead=_FILES_IN_FLIGHT):
            advance(1)
            yield result
