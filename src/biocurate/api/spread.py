"""Streaming work over many records: in threads here, or file by file on a Dask cluster."""

import json
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

import polars as pl

from biocurate import __version__, progress
from biocurate.errors import DataError, ServiceError, UsageError
from biocurate.files import PathLike, refuse_overwrite, replace_whole
from biocurate.formats.reading import Input, Inputs, as_list, map_records, source_name
from biocurate.formats.writing import write_table
from biocurate.parallel import map_shards
from biocurate.tables import Table

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_RECEIPTS = ".biocurate"
_FILES_IN_FLIGHT = 256


@dataclass
class Part:
    """The result for one shard, with counts that add up over shards."""

    frame: pl.DataFrame
    counts: Counter[str] = field(default_factory=Counter)


Work = Callable[[pl.DataFrame], Part]
Check = Callable[[Counter[str]], None]
Job = Callable[[Inputs], Iterator[Part]]


def spread(
    inputs: Inputs,
    work: Work,
    *,
    table: Table | None = None,
    columns: Sequence[str] | None = None,
    scheduler: str | None = None,
) -> Iterator[Part]:
    """Yield `work(frame)` for each block of the inputs, in order, wherever it is computed."""
    job = partial(map_records, work=work, table=table, columns=columns)
    if scheduler is None:
        yield from job(inputs)
    else:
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
    settings: str = "",
    check: Check = lambda _: None,
) -> Counter[str]:
    """Stream the results to standard output, a file, or a folder, and return the summed counts.

    A folder gets a file for each input. Running again skips the inputs that are done, provided that
    `settings`, which stands for all else that decides the results, is the same. `check` sees the counts
    before a file is put in place, and may refuse it.
    """
    inputs = as_list(inputs)
    if output is not None and (str(output).endswith(("/", os.sep)) or Path(output).is_dir()):
        job = partial(map_records, work=work, table=table, columns=columns)
        folder = _Folder(Path(output).absolute(), format or "tsv", f"{__version__} {format} {settings}")
        check(counts := folder.fill(job, _files(inputs), scheduler))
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


def _all_parts(job: Job, file: Path) -> list[Part]:
    return list(job(file))


def _files(inputs: Inputs) -> list[Path]:
    def file(given: Input) -> Path:
        if isinstance(given, pl.DataFrame) or given == "-":
            raise UsageError("a cluster or an output folder needs input files, not stdin or a frame")
        return Path(given).absolute()

    return [file(given) for given in as_list(inputs)]


def _map_files(work: Callable[[Path], Result], files: list[Path], scheduler: str | None) -> Iterator[Result]:
    if scheduler is None:
        yield from map(work, files)
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UsageError('--scheduler needs Dask: pip install "biocurate[cluster]"') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ServiceError(f"no Dask scheduler at {scheduler} ({error}); start one: dask scheduler") from None
    with client, progress.track("files", len(files)) as advance:
        executor = client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        try:
            for result in map_shards(work, files, executor, ahead=_FILES_IN_FLIGHT):
                advance(1)
                yield result
        except KilledWorker as error:
            raise ServiceError(f"workers keep dying on one file; give them more memory ({error})") from None


@dataclass(frozen=True)
class _Folder:
    """Results by input file. A receipt, written after each result, says what it was made from."""

    path: Path
    format: str
    settings: str

    def fill(self, job: Job, files: list[Path], scheduler: str | None) -> Counter[str]:
        files = list(dict.fromkeys(files))
        (self.path / _RECEIPTS).mkdir(parents=True, exist_ok=True)
        receipts = {
            path.stem: json.loads(path.read_bytes()) for path in (self.path / _RECEIPTS).glob("[!.]*")
        }
        names = {self._name(file) for file in files}
        if any(name not in names or each["settings"] != self.settings for name, each in receipts.items()):
            raise DataError("holds results of other inputs or options; name a new folder", str(self.path))
        done = {file: each for file in files if (each := receipts.get(self._name(file)))}
        done = {file: each for file, each in done.items() if self._is_current(file, each["input"])}
        if done:
            log.info("Resuming: %s of %s files are done already.", f"{len(done):,}", f"{len(files):,}")
        counts = [Counter(receipt["counts"]) for receipt in done.values()]
        counts += _map_files(
            partial(self._make, job), [file for file in files if file not in done], scheduler
        )
        for leftover in self.path.rglob(".partial-*"):
            leftover.unlink(missing_ok=True)
        return sum(counts, Counter())

    def _make(self, job: Job, file: Path) -> Counter[str]:
        stamp = _stamp(file)
        counts = _write(job(file), self.path / self._name(file), self.format)
        with replace_whole(self.path / _RECEIPTS / f"{self._name(file)}.json") as draft:
            receipt = {"settings": self.settings, "input": stamp, "counts": counts}
            draft.write_text(json.dumps(receipt, sort_keys=True), encoding="utf-8")
        return counts

    def _is_current(self, file: Path, stamp: list[int]) -> bool:
        return stamp == _stamp(file) and (self.path / self._name(file)).exists()

    def _name(self, file: Path) -> str:
        place = blake2b(os.fsencode(file), digest_size=4).hexdigest()
        return f"{source_name(file).lstrip('.')}-{place}.{self.format}"


def _stamp(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_size, status.st_mtime_ns]
