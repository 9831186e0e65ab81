"""The features of a GFF3 file, for the readers of InterProScan's and the annotators'."""

import re
from urllib.parse import unquote

import polars as pl

from biocurate.formats.blocks import Block
from biocurate.formats.columns import check_rows, tab_rows

CUT_SHORT = "not a whole GFF3 row; is the file cut short?"


def is_gff(head: bytes) -> bool:
    return bool(
        re.match(rb"\s*##gff-version|(?:[^\t\n]+\t){3}[0-9]+\t[0-9]+\t[^\t\n]+\t[-+.?]\t[012.]\t", head)
    )


def features(block: Block) -> pl.DataFrame:
    """Rows of `sequence`, `source`, `type` and `attributes`, without the FASTA that may follow them."""
    rows = tab_rows(block, {"sequence": 0, "source": 1, "type": 2, "attributes": 8})
    header = pl.col("text").str.starts_with(">")
    residues = pl.col("text").str.contains(r"^[A-Za-z*-]+\s*$") & (header.cum_max() | (not block.first))
    rows = rows.filter(~header & ~residues)
    check_rows(rows, pl.col("attributes") != "", block, CUT_SHORT)
    return rows


def attribute(name: str) -> pl.Expr:
    """An attribute's value, still percent-encoded, so that it can be split at commas; or null."""
    pair = (";" + pl.col("attributes")).str.extract(f";(?:{name})=[^;]*", 0)
    return pair.str.replace("^[^=]*=", "")


def decode(values: pl.Series) -> pl.Series:
    codes = values.str.extract_all("(?:%[0-9A-Fa-f]{2})+").explode().drop_nulls().unique().to_list()
    codes.sort(key=len, reverse=True)
    return values.str.replace_many(codes, list(map(unquote, codes)), leftmost=True) if codes else values
