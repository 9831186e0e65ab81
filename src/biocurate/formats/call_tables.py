"""Annotation calls read back from what `annotate` and `rules compare` wrote."""

import re
from pathlib import Path

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import HEAD_BYTES
from biocurate.formats.json_tables import load_json
from biocurate.formats.list_cells import join_cell
from biocurate.formats.parquet import PARQUET_MAGIC, parquet_columns, read_slices
from biocurate.formats.sheets import LINE, find_layout, open_text, read_sheet, read_text

_KEYS = ("protein", "kind", "annotation")


def read_calls(given: Path | pl.DataFrame) -> pl.DataFrame | None:
    """A table of calls, with every column as text; None for an input of any other kind."""
    frame = given if isinstance(given, pl.DataFrame) else _read(given)
    if frame is None or not set(_KEYS) <= set(frame.columns):
        return None
    flat = frame.with_columns(
        join_cell(name, dtype) for name, dtype in frame.schema.items() if dtype.is_nested()
    )
    calls = flat.cast(pl.String).fill_null("")
    if calls.filter(pl.any_horizontal(pl.col(_KEYS) == "")).height:
        file = "table" if isinstance(given, pl.DataFrame) else str(given)
        raise DataError("a call lacks its protein, kind or annotation; fill it in or remove the row", file)
    return calls


def _read(path: Path) -> pl.DataFrame | None:
    with open_text(path) as stream:
        head = stream.read(HEAD_BYTES)
    if head.startswith(PARQUET_MAGIC) and b"\0" in head:
        names = parquet_columns(path, str(path))
        return pl.concat(read_slices(path, str(path), names)) if "annotation" in names else None
    if re.match(rb'\s*\{\s*"protein"\s*:[^\n]*"annotation"\s*:', head):
        lines = enumerate(read_text(path).split("\n"), 1)
        rows = [load_json(line, str(path), number) for number, line in lines if line.strip()]
        return pl.DataFrame(rows, infer_schema_length=None, strict=False)
    layout = find_layout(head, _KEYS)
    if layout is None or not set(_KEYS) <= set(layout.keys):
        return None
    written = {key: name for key, name in zip(layout.keys, layout.names, strict=True) if key not in _KEYS}
    return read_sheet(path, _KEYS).drop(LINE).rename(written, strict=False)
