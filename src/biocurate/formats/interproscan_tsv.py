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
# An id, a checksum and a length. A spreadsheet may have changed the separator and added quotes.
_ROW_START = re.compile(rb'[^\t,;]+([\t,;])"?[0-9a-fA-F]{32}"?\1"?[0-9]+"?\1')
_ENOUGH_ROWS = 200  # to have shown every width that a whole row can have


def detect(head: bytes) -> Format | None:
    for number, line in enumerate(head.split(b"\n", sheets.MAX_TITLE_ROWS)[: sheets.MAX_TITLE_ROWS]):
        if found := _ROW_START.match(line):
            added = ("",) * line.count(found[1])  # room for columns that a pipeline appended
            layout = sheets.Layout(found[1].decode(), _COLUMNS + added, number - 1, crlf=line.endswith(b"\r"))
            return Format(
                "InterProScan TSV", PROTEINS, partial(_parse, layout), layout.cut, interproscan.merge
            )
    return None


def _parse(layout: sheets.Layout, block: Block, columns: Sequence[str]) -> pl.DataFrame:
    rows = layout.rows(block, _NEEDED).filter(~pl.col("id").str.starts_with("#"))
    whole = pl.col("date").str.contains("[0-9][-/.][0-9]+[-/.][0-9]") & (pl.col("id") != "")
    whole &= pl.col("interpro").str.contains("^(?:IPR[0-9]{6}|-|null|NULL|)$")
    if block.last and not block.data.endswith(b"\n") and rows.height > _ENOUGH_ROWS:
        whole &= ~(pl.col(sheets.CELLS).is_unique() & (pl.col(sheets.LINE) == rows[sheets.LINE][-1]))
    for id, line in rows.filter(~whole).select("id", sheets.LINE).head(1).rows():
        problem = f"the row of {id[:60]!r} is not a whole match (11 to 15 cells); is the file cut short?"
        raise DataError(problem, block.file, line)
    return interproscan.from_rows(rows, columns, block.file)
