"""SVMlight lines: a label, `feature:count` pairs, and perhaps an id after `#`."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format, cut_after
from biocurate.formats.sheets import block_text
from biocurate.tables import PROTEINS

# Digits must match in one way only, or a list of PMIDs takes exponential time to be ruled out.
_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_START = re.compile(
    rf"(?:\s*+#[^\n]*+)*+\s*+(?:{_NUMBER}\s++)++(?:qid:\S+\s+)?[0-9]+:{_NUMBER}(?:\s|$)".encode()
)
_PAIRS = rf"^(?:[0-9]{{1,9}}:{_NUMBER}(?: |$))*$"


def detect(head: bytes) -> Format | None:
    return Format("SVMlight", PROTEINS, _parse, cut_after(b"\n")) if _START.match(head[:8192]) else None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    lines = pl.Series("text", block_text(block).split("\n")).to_frame()
    parts = pl.col("text").str.splitn("#", 2).struct
    values = parts[0].str.replace_all(r"\s{2,}|\t", " ").str.strip_chars().str.splitn(" ", 2).struct
    comment = parts[1].str.strip_chars()
    place = pl.format("{}:{}", pl.lit("stdin" if block.file == "-" else Path(block.file).name), "line")
    rows = (
        lines.with_row_index("line", block.first_line)
        .with_columns(
            id=pl.when(comment != "").then(comment).otherwise(place),
            label=values[0],
            word_counts=values[1].fill_null("").str.replace(r"^qid:\S+ ?", ""),
            origin=pl.lit("svmlight"),
        )
        .filter(pl.col("label") != "")
    )
    sound = pl.col("label").str.contains(f"^{_NUMBER}$") & pl.col("word_counts").str.contains(_PAIRS)
    for line, text in rows.filter(~sound).select("line", "text").iter_rows():
        raise DataError(f"expected a label and feature:count pairs, found {text[:40]!r}", block.file, line)
    return rows
