"""InterProScan 5 and 6 TSV: no header, a row per match, 11 to 15 cells that vary within a file."""

import re
from collections.abc import Sequence
from functools import partial

import polars as pl

from biocurate.errors import DataError
from biocurate.formats import interproscan, sheets
from biocurate.formats.blocks import Block, Format
from biocurate.tables import PROTEINS

_COLUMNS = (
    "id", "md5", "length", "analysis", "signature", "description", "start", "end", "score", "status",
    "date", "interpro", "entry", "go", "pathways",
)  # fmt: skip
_NEEDED = ("id", "analysis", "signature", "date", "interpro", "go")
# An id, a checksum and a length; a spreadsheet may have changed the separator and added quotes.
# Or, where a pipeline has blanked the checksum, eleven cells with a length, an analysis, a start and an end.
_ROW_START = re.compile(
    rb'[^\t,;]+([\t,;])"?[0-9a-fA-F]{32}"?\1"?[0-9]+"?\1'
    rb"|[^\t]+(\t)[^\t]*\t[0-9]+\t[A-Za-z][^\t]*\t[^\t]+\t[^\t]*\t[0-9]+\t[0-9]+(?:\t[^\t]*){3}"
)
_FEWEST_CELLS = 11
_ENOUGH_ROWS = 200  # to have shown every width that a whole row can have


def detect(head: bytes) -> Format | None:
    for number, line in enumerate(head.split(b"\n", sheets.MAX_TITLE_ROWS)[: sheets.MAX_TITLE_ROWS]):
        if found := _ROW_START.match(line):
            separator = found[1] or found[2]
            added = ("",) * line.count(separator)  # room for columns that a pipeline appended
            layout = sheets.Layout(separator.decode(), _COLUMNS + added, number - 1, line.endswith(b"\r"))
            return Format(
                "InterProScan TSV", PROTEINS, partial(_parse, layout), layout.cut, interproscan.merge
            )
    return None


def _parse(layout: sheets.Layout, block: Block, columns: Sequence[str]) -> pl.DataFrame:
    rows = layout.rows(block, _NEEDED).filter(~pl.col("id").str.starts_with("#"))
    cells = pl.col(sheets.CELLS)
    whole = (pl.col("id") != "") & (pl.col("date") != "")
    whole &= pl.col("interpro").str.contains("^(?:IPR[0-9]{6}|-|null|NULL|)$")
    if block.last and not block.data.endswith(b"\n"):
        ends_in_date = (cells == _FEWEST_CELLS) & ~pl.col("date").str.contains("[0-9][-/.][0-9]+[-/.][0-9]")
        is_odd = ends_in_date | (cells.is_unique() & (rows.height > _ENOUGH_ROWS))
        whole &= ~(is_odd & (pl.col(sheets.LINE) == pl.col(sheets.LINE).last()))
    for id, line in rows.filter(~whole).select("id", sheets.LINE).head(1).rows():
        problem = f"the row of {id[:60]!r} is not a whole match (11 to 15 cells); is the file cut short?"
        raise DataError(problem, block.file, line)
    return interproscan.from_rows(rows, columns, block.file)
