"""What biocurate reads from any supported file, as a table."""

import logging
from collections import Counter

import polars as pl

from biocurate.api.spread import Part, deliver, spread
from biocurate.files import PathLike
from biocurate.formats.reading import Inputs, table_of
from biocurate.formats.writing import alike

_log = logging.getLogger(__name__)


def convert(inputs: Inputs, *, scheduler: str | None = None) -> pl.DataFrame:
    """Read proteins or papers, in any supported format, into one frame.

    There is a row for each record, repeats and deletions included. For inputs that do not fit in memory,
    use `convert_to`.

    Args:
        inputs: Paths or frames, all of proteins or all of papers.
        scheduler: The address of a Dask scheduler, to spread the files over its workers.

    Raises:
        DataError: An input is damaged, or in no supported format.
    """
    return pl.concat(alike(part.frame for part in spread(inputs, _counted, scheduler=scheduler)))


def convert_to(
    inputs: Inputs, output: PathLike | None = None, *, format: str | None = None, scheduler: str | None = None
) -> int:
    """Stream the rows of `convert` to `output` in flat memory, and return their number.

    Args:
        inputs: Paths or frames, all of proteins or all of papers.
        output: A file, which appears whole or not at all; a folder, which gets a file for each input and
            can be resumed; or None for standard output.
        format: tsv, csv, jsonl, parquet or xlsx. By default the extension of `output` says, else it is tsv.
        scheduler: The address of a Dask scheduler, to spread the files over its workers.
    """
    counts = deliver(inputs, _counted, scheduler=scheduler, output=output, format=format)
    deleted = counts.pop("deleted", 0)
    read = " and ".join(f"{count:,} {name}" for name, count in counts.items()) or "no records"
    _log.info("Read %s%s.", read, f", of which {deleted:,} are deletions" if deleted else "")
    return counts.total()


def _counted(records: pl.DataFrame) -> Part:
    counts = {table_of(records).name: records.height, "deleted": int(records["deleted"].sum())}
    return Part(records, Counter(counts))
