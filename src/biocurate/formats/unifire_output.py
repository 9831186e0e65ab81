"""Calls in the layout of UniFIRE's TSV output."""

import polars as pl

from biocurate.formats.rule_terms import ANNOTATION_TYPES


def unifire_rows(calls: pl.DataFrame) -> pl.DataFrame:
    """Proteins keep their order. `Start` and `End` are empty, since no positional rule is applied."""
    rows = calls.select(
        "row",
        Evidence="rule",
        # UniFIRE reads a FASTA header as [database|]id|name.
        ProteinId=pl.col("protein").str.replace(r"^(?:[^|]*\|)?([^|]+)\|[^|]*$", "$1"),
        AnnotationType=pl.col("kind").replace(ANNOTATION_TYPES),
        Value="annotation",
        Start=pl.lit(None, pl.Int32),
        End=pl.lit(None, pl.Int32),
    )
    return rows.sort("row", "AnnotationType", "Value", "Evidence").drop("row")
