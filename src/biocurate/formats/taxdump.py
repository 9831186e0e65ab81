"""NCBI's taxdump: nodes.dmp, names.dmp and merged.dmp."""

from pathlib import Path

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.streams import open_bytes

MERGED = "merged"  # the rank of a retired id, whose parent is the id that replaced it
# Not misspellings, authorities or "includes", which name something other than the taxon itself.
_NAME_CLASSES = ("scientific name", "synonym", "equivalent name", "common name", "acronym", "blast name")


def read_nodes(nodes: Path, merged: Path | None = None) -> pl.DataFrame:
    """Return `id`, `parent` and `rank`, sorted by id."""
    frame = _read(nodes, {"id": pl.Int32, "parent": pl.Int32, "rank": pl.String})
    if merged:
        retired = _read(merged, {"id": pl.Int32, "parent": pl.Int32})
        frame = pl.concat([frame, retired.with_columns(rank=pl.lit(MERGED))])
    return frame.sort("id")


def read_names(names: Path) -> pl.DataFrame:
    """Return `id`, `name` and `scientific`, which is false for synonyms and common names."""
    frame = _read(names, {"id": pl.Int32, "name": pl.String, "unique": pl.String, "kind": pl.String})
    kind = pl.col("kind").str.strip_prefix("genbank ")
    return frame.filter(kind.is_in(_NAME_CLASSES)).select("id", "name", scientific=kind == _NAME_CLASSES[0])


def _read(path: Path, fields: dict[str, type[pl.DataType]]) -> pl.DataFrame:
    with open_bytes(path) as stream:
        data = stream.read()
    if not data.rstrip().endswith(b"\t|"):
        raise DataError("not a whole taxdump file; run: biocurate fetch taxonomy", str(path))
    try:
        frame = pl.read_csv(
            data,
            separator="\t",
            has_header=False,
            quote_char=None,
            infer_schema=False,
            columns=range(0, 2 * len(fields), 2),  # every other column is a bar
        )
        return frame.select(
            pl.nth(n).cast(dtype).alias(name) for n, (name, dtype) in enumerate(fields.items())
        )
    except pl.exceptions.PolarsError:
        raise DataError("not a taxdump file; run: biocurate fetch taxonomy", str(path)) from None
