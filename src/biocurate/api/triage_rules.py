"""Triage by handcrafted rules: the TCDB paper's Rule 1 and Rule 2, or a curator's own."""

import polars as pl

from biocurate.api.annotate import Annotator
from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.reading import table_of
from biocurate.tables import PROTEINS


def rule_hits(proteins: pl.DataFrame, rules: PathLike, vocab: PathLike | None = None) -> pl.DataFrame:
    """One row for each protein, in order: `id`, whether any rule is a `hit`, and what `matched`.

    Args:
        proteins: Protein records.
        rules: "rule1", "rule2", or a file of rules.
        vocab: A folder of vocabularies.
    """
    if table_of(proteins) is not PROTEINS:
        raise DataError("rules test protein records, but these are papers; choose another method")
    annotator = Annotator(rules, kinds="all", vocab=vocab)
    records = annotator.place(PROTEINS.conform(proteins, annotator.columns))
    calls = annotator.caller.call(records)
    found = calls.group_by("row").agg(pl.col("matched").unique(maintain_order=True).str.join("; "))
    hit = pl.col("matched").is_not_null() & ~pl.col("foreign")
    return (
        records.with_row_index("row")
        .join(found, on="row", how="left", maintain_order="left")
        .select("id", hit=hit, matched=pl.when(hit).then("matched").otherwise(pl.lit("")))
    )
