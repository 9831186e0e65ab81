"""CSV, TSV and workbook sheets of papers or proteins, PubMed's CSV export among them."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from biocurate.formats.blocks import Block, Format
from biocurate.formats.record_tables import HEADERS, Columns, match_columns
from biocurate.formats.sheets import Layout, find_layout


def detect(head: bytes) -> Format | None:
    layout = find_layout(head, HEADERS)
    if layout is None or (columns := match_columns(layout.keys)) is None:
        return None
    return Format("table", columns.table, partial(_parse, layout, columns), layout.cut)


def _parse(layout: Layout, columns: Columns, block: Block, wanted: Sequence[str]) -> pl.DataFrame:
    cells = layout.rows(block, columns.needed(wanted), strip=False)
    return columns.records(cells, block.file)
