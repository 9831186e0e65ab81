"""Result tables out, as they are computed."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import polars as pl
from xopen import xopen

from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike, replace_whole
from biocurate.formats.list_cells import join_cell
from biocurate.formats.parquet import write_parquet
from biocurate.formats.sheets import FORMULA
from biocurate.formats.workbooks import write_workbook
from biocurate.tables import PAPERS, PROTEINS

# Results up to this size reach standard output only once the whole input has proved good.
HELD_BYTES = 32 * 2**20

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_FORMAT_ALIASES = {"ndjson": "jsonl", "pq": "parquet"}
# TSV under one of these names would mislead the next program.
_UNWRITTEN = {"xls", "ods", "xml", "ris", "nbib", "bib", "feather", "arrow", "zip"}
_TEXT = pl.col(pl.String)


def output_format(output: PathLike | None, format: str | None = None) -> str:
    """`format`, else the one that the extension of `output` names, else TSV."""
    if format is not None:
        if format not in _WRITERS:
            raise UsageError(f"unknown format {format!r}; choose from {', '.join(_WRITERS)}")
        return format
    name = Path(Path(output or "").name.lower())
    extension = (Path(name.stem) if name.suffix in _COMPRESSIONS else name).suffix[1:]
    extension = _FORMAT_ALIASES.get(extension, extension)
    if extension in _UNWRITTEN:
        raise UsageError(f"cannot write a .{extension} table; end the name with .{', .'.join(_WRITERS)}")
    return extension if extension in _WRITERS else "tsv"


def write_table(
    frames: pl.DataFrame | Iterable[pl.DataFrame], output: PathLike | None = None, format: str | None = None
) -> None:
    """Write to `output` (default: standard output) in `format`, else by its extension, else as TSV.

    A name ending in .gz, .bz2, .xz or .zst is compressed. The file appears whole or not at all.
    """
    chosen = output_format(output, format)
    parts = alike([frames] if isinstance(frames, pl.DataFrame) else frames)
    if output is not None and output != "-":
        with replace_whole(output) as draft, _create(draft) as stream:
            _WRITERS[chosen](parts, stream)
        return
    if chosen in ("parquet", "xlsx") and sys.stdout.isatty():
        raise UsageError(f"{chosen} is not text; name a file with -o")
    held = _hold_back(parts)
    sys.stdout.flush()
    _WRITERS[chosen](held, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def alike(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Pass on frames that make one table. Files read apart, on a cluster, may not."""
    columns = None
    for frame in frames:
        columns = columns or frame.columns
        if frame.columns != columns:
            raise DataError("some inputs hold papers and others proteins; give them in separate runs")
        yield frame


@contextmanager
def _create(path: Path) -> Iterator[BinaryIO]:
    level = 1 if path.suffix == ".gz" else None
    with path.open("wb") as file, xopen(file, "wb", compresslevel=level, threads=0) as stream:
        yield stream


def _hold_back(frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held, size = [], 0.0
    for frame in frames:
        held.append(frame)
        if (size := size + frame.estimated_size()) > HELD_BYTES:
            break
    return chain(iter(held), frames)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        join_cell(name, dtype) for name, dtype in frame.schema.items() if dtype.is_nested()
    )


def _write_tsv(frames: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    # Records keep tabs and line breaks, in quotes, to read back unchanged. Results keep to a line a row.
    def cells(frame: pl.DataFrame) -> pl.DataFrame:
        is_records = any(table.schema.keys() <= set(frame.columns) for table in (PAPERS, PROTEINS))
        flat = _flat(frame)
        return flat if is_records else flat.with_columns(_TEXT.str.replace_all(r"[\t\r\n]+", " "))

    _write_delimited(map(cells, frames), stream, "\t")


def _write_csv(frames: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    is_formula = _TEXT.str.contains(f"^{FORMULA}") & ~_TEXT.str.contains(r"^[+-]?[0-9]*\.?[0-9]+$")
    defused = pl.when(is_formula).then("'" + _TEXT).otherwise(_TEXT).name.keep()
    _write_delimited((_flat(frame).with_columns(defused) for frame in frames), stream, ",")


def _write_delimited(frames: Iterable[pl.DataFrame], stream: BinaryIO, separator: str) -> None:
    for index, frame in enumerate(frames):
        unquoted = frame.with_columns(pl.when(_TEXT != "").then(_TEXT))  # Polars would write "" for a blank
        stream.write(_bytes_of(partial(unquoted.write_csv, separator=separator, include_header=index == 0)))


def _write_jsonl(frames: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    for frame in frames:
        stream.write(_bytes_of(frame.write_ndjson))


def _write_json(frames: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    before = b"[\n"
    for frame in frames:
        if frame.height:
            stream.write(before + _bytes_of(frame.write_ndjson)[:-1].replace(b"\n", b",\n"))
            before = b",\n"
    stream.write(b"\n]\n" if before == b",\n" else b"[]\n")


def _bytes_of(write: Callable[[BinaryIO], object]) -> bytes:
    """Polars writes to memory, so that a full disk or a closed pipe is Python's own OSError."""
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def _write_xlsx(frames: Iterable[pl.DataFrame], stream: BinaryIO) -> None:
    as_text = pl.selectors.temporal().cast(pl.String)
    write_workbook((_flat(frame).with_columns(as_text) for frame in frames), stream)


_WRITERS: dict[str, Callable[[Iterator[pl.DataFrame], BinaryIO], None]] = {
    "tsv": _write_tsv,
    "csv": _write_csv,
    "jsonl": _write_jsonl,
    "json": _write_json,
    "parquet": write_parquet,
    "xlsx": _write_xlsx,
}
