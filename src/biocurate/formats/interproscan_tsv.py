"""InterProScan 5 and 6 TSV: no header, a row per match, 11 to 15 cells that vary within a file."""

import re
from collections.abc import Sequence

import polars as pl

from biocurate.formats import interproscan
from biocurate.formats.blocks import Block, Format, cut_after
from biocurate.formats.columns import check_rows, last_row_lacks, tab_rows
from biocurate.tables import PROTEINS

_FIRST_CELLS = rb"[^\t\n]+\t[0-9a-fA-F]{32}\t[0-9]+\t[^\t\n]+\t"
_CELLS = {"id": 0, "analysis": 3, "signature": 4, "date": 10, "interpro": 11, "go": 13}
_ENOUGH_ROWS = 200


def detect(head: bytes) -> Format | None:
    # Pipelines and people often add comments, or a header row, on top.
    if re.match(rb"(?:[ \t\r]*\n|#.*\n)*+(?:.*\n)?" + _FIRST_CELLS, head):
        return Format("InterProScan TSV", PROTEINS, _parse, cut_after(b"\n"), interproscan.merge)
    return None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    rows = tab_rows(block, {"length": 2, **_CELLS})
    if block.first and not rows["length"].head(1).str.contains("^[0-9]+$").any():
        rows = rows.slice(1)
    whole = pl.col("date").str.contains("[0-9][-/.][0-9]+[-/.][0-9]") & (pl.col("id") != "")
    whole &= pl.col("interpro").fill_null("").str.contains("^(?:IPR[0-9]{6}|-|null|NULL|)$")
    whole &= ~last_row_lacks(block, _shapes_of_whole_rows(rows))
    check_rows(rows, whole, block, "not a whole InterProScan row (11 to 15 cells); is the file cut short?")
    return interproscan.from_rows(rows, columns, block.file)


def _shapes_of_whole_rows(rows: pl.DataFrame) -> str:
    """A pattern for a row as wide as one of the last few before it, if there are enough to tell."""
    tabs = rows["text"].slice(-_ENOUGH_ROWS - 1).head(-1).str.count_matches("\t", literal=True)
    if len(tabs) < _ENOUGH_ROWS:
        return r"(?:[^\t]*\t){11}|[0-9]{4}$"
    return "|".join(rf"^(?:[^\t]*\t){{{count}}}[^\t]*$" for count in {*tabs, 14})
