"""The features of a GFF3 file, for the readers of InterProScan's and the annotators'."""

import re
from urllib.parse import unquote

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block
from biocurate.formats.columns import as_text

_TEXT = pl.col("text")
_CELLS = {"sequence": 0, "source": 1, "type": 2, "attributes": 8}


def is_gff(head: bytes) -> bool:
    return bool(
        re.match(rb"\s*##gff-version|(?:[^\t\n]+\t){3}[0-9]+\t[0-9]+\t[^\t\n]+\t[-+.?]\t[012.]\t", head)
    )


def features(block: Block) -> pl.DataFrame:
    """Rows of `sequence`, `source`, `type` and `attributes`, without the FASTA that may follow them."""
    lines = as_text(block).str.split("\n").explode().str.strip_chars_end().to_frame("text")
    header = _TEXT.str.starts_with(">")
    residues = _TEXT.str.contains("^[A-Za-z*-]+$") & (header.cum_max() | (not block.first))
    rows = lines.with_row_index("line", block.first_line).filter(
        ~header, ~residues, _TEXT.str.contains("^[^#]")
    )
    cells = rows["text"].str.split("\t")
    rows = rows.with_columns(**{name: cells.list.get(at, null_on_oob=True) for name, at in _CELLS.items()})
    check_rows(rows, pl.col("attributes").is_not_null(), block)
    return rows


def check_rows(rows: pl.DataFrame, whole: pl.Expr, block: Block) -> None:
    for line, text in rows.filter(~whole.fill_null(False)).select("line", "text").head(1).rows():
        raise DataError(f"{text[:60]!r} is not a whole GFF3 row; is the file cut short?", block.file, line)


def last_row_lacks(block: Block, pattern: str) -> pl.Expr:
    """True for a file's last row if it has neither a line break nor the `pattern` of a whole row."""
    if not block.last or block.data.endswith(b"\n"):
        return pl.lit(False)
    return (pl.col("line") == block.first_line + block.data.count(b"\n")) & ~_TEXT.str.contains(pattern)


def attribute(name: str) -> pl.Expr:
    """An attribute's value, still percent-encoded, so that it can be split at commas; or null."""
    pair = (";" + pl.col("attributes")).str.extract(f";(?:{name})=[^;]*", 0)
    return pair.str.replace("^[^=]*=", "")


def decode(values: pl.Series) -> pl.Series:
    codes = values.str.extract_all("(?:%[0-9A-Fa-f]{2})+").explode().drop_nulls().unique().to_list()
    codes.sort(key=len, reverse=True)
    return values.str.replace_many(codes, list(map(unquote, codes)), leftmost=True) if codes else values
