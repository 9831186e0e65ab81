"""Genome annotators' results: Prokka's and Bakta's TSV and GFF3, and eggNOG-mapper's annotations.

They carry EC numbers, not signatures. Every protein is a row, with or without one.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from biocurate.errors import DataError
from biocurate.formats import gff, sheets
from biocurate.formats.blocks import Block, Format, cut_after
from biocurate.formats.uniprot_entries import EC_NUMBER
from biocurate.tables import PROTEINS

_INCOMPLETE = r"^\((?:pseudo|[^)]*truncated|partial)\) "  # how Bakta's tables mark a product
_EGGNOG_2020_CELLS = 22  # its header names only 17; the last is the description


def detect(head: bytes) -> Format | None:
    if gff.is_gff(head):
        return _detect_gff(head)
    layout = sheets.find_layout(head, {"locustag", "ftype", "dbxrefs", "query", "queryname", "ec"})
    if layout is None or not layout.keys[0]:
        return None
    keys = set(layout.keys)
    if {"locustag", "ftype"} <= keys:
        return Format("Prokka TSV", PROTEINS, partial(_parse_table, layout, _prokka), layout.cut)
    if {"locustag", "type", "dbxrefs"} <= keys:
        return Format("Bakta TSV", PROTEINS, partial(_parse_table, layout, _bakta), layout.cut)
    if layout.keys[0] in ("query", "queryname") and {"ec", "preferredname"} <= keys:
        if (unnamed := _EGGNOG_2020_CELLS - len(layout.names)) and layout.keys[-1] == "biggreaction":
            layout = replace(layout, names=(*layout.names, *[""] * (unnamed - 1), "Description"))
        return Format(
            "eggNOG-mapper annotations", PROTEINS, partial(_parse_table, layout, _eggnog), layout.cut
        )
    return None


def _detect_gff(head: bytes) -> Format:
    if b"\t" in head and not re.search(rb"(?i)bakta|prokka|locus_tag=|ec_number=", head):
        raise DataError("this GFF3 is not from Prokka, Bakta or InterProScan; run one of them on the genome")
    origin = "bakta" if re.search(rb"Annotated with Bakta|\tBakta\t|Dbxref=[^;]*SO:", head) else "prokka"
    return Format(f"{origin.title()} GFF3", PROTEINS, partial(_parse_gff, origin), cut_after(b"\n"))


def _parse_gff(origin: str, block: Block, columns: Sequence[str]) -> pl.DataFrame:
    rows = gff.features(block).with_columns(id=pl.coalesce(gff.attribute("locus_tag"), gff.attribute("ID")))
    other = pl.col("type") != "CDS"
    gff.check_rows(rows, other | (pl.col("id") != "") & ~gff.last_row_lacks(block, "product="), block)
    references = gff.attribute("Dbxref").fill_null("")
    proteins = rows.filter(~other).select(
        "id",
        name=gff.attribute("product"),
        gene=gff.attribute("gene"),
        fragment=gff.attribute("pseudo|pseudogene").is_not_null(),
        **_cross_references(references + " EC:" + gff.attribute("(?i:ec_number)").fill_null("")),
        origin=pl.lit(origin),
    )
    decoded = proteins.with_columns(
        gff.decode(proteins[name]).str.strip_chars() for name in ("id", "name", "gene")
    )
    return _finish(decoded)


def _parse_table(
    layout: sheets.Layout,
    select: Callable[[pl.DataFrame], pl.DataFrame],
    block: Block,
    columns: Sequence[str],
) -> pl.DataFrame:
    proteins = select(layout.rows(block).filter(~pl.col(layout.keys[0]).str.starts_with("#")))
    for (line,) in proteins.filter(pl.col("id") == "").select(sheets.LINE).head(1).rows():
        raise DataError("this protein has no id; export the table again", block.file, line)
    return _finish(proteins)


def _cell(rows: pl.DataFrame, *keys: str) -> pl.Expr:
    return next((pl.col(key) for key in keys if key in rows.schema), pl.lit(""))


def _prokka(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("ftype").str.to_uppercase() == "CDS").select(
        sheets.LINE,
        id="locustag",
        name=_cell(rows, "product"),
        gene=_cell(rows, "gene"),
        ec=_cell(rows, "ecnumber").str.extract_all(EC_NUMBER),
        origin=pl.lit("prokka"),
    )


def _bakta(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("type").str.to_lowercase().is_in(["cds", "sorf"])).select(
        sheets.LINE,
        id="locustag",
        name=_cell(rows, "product").str.replace(_INCOMPLETE, ""),
        gene=_cell(rows, "gene"),
        fragment=_cell(rows, "product").str.contains(_INCOMPLETE),
        **_cross_references(pl.col("dbxrefs")),
        origin=pl.lit("bakta"),
    )


def _eggnog(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(
        sheets.LINE,
        id=_cell(rows, "query", "queryname"),
        name=_cell(rows, "description", "eggnogfreetextdesc", "bestogdesc").replace("-", ""),
        gene=pl.col("preferredname").replace("-", ""),
        ec=pl.col("ec").str.extract_all(EC_NUMBER),
        go=_cell(rows, "gos").str.extract_all("GO:[0-9]{7}"),
        origin=pl.lit("eggnog"),
    )


def _cross_references(references: pl.Expr) -> dict[str, pl.Expr]:
    numbers = references.str.extract_all(f"EC:{EC_NUMBER}(?:,{EC_NUMBER})*").list.join(" ")
    return {
        "ec": numbers.str.extract_all(EC_NUMBER),
        "go": references.str.extract_all("GO:[0-9]{7}"),
        "xrefs": references.str.extract(r"RefSeq:([^., ]+)").str.extract_all(".+"),
    }


def _finish(proteins: pl.DataFrame) -> pl.DataFrame:
    return proteins.with_columns(
        pl.col("ec").list.unique(maintain_order=True), genes=pl.col("gene").str.extract_all(".+")
    )
