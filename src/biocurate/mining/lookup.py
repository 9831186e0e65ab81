"""The plain baseline, as interpro2go works: one signature implies what all of its proteins have."""

import polars as pl

from biocurate.mining.settings import Settings
from biocurate.mining.statistics import EXAMPLES, Counts
from biocurate.rules import Clause, Condition


def mine_lookup(examples: pl.DataFrame, settings: Settings) -> dict[str, list[Clause]]:
    proteins = examples.filter(~pl.col("incomplete")).with_columns(pl.col("labels").list.unique())
    has_item = proteins.select("id", "labels", "withheld", item=pl.col("items").list.unique())
    has_item = has_item.explode("item").drop_nulls()
    excused = has_item.explode("withheld").group_by("item", label="withheld").len("excused")
    vetoed = examples.select(item="items", label=pl.col("vetoed").list.first()).drop_nulls().explode("item")
    heads = proteins["labels"].explode().alias("label").value_counts(name="head")
    pairs = (
        has_item.select("id", "item", body=pl.len().over("item"), label="labels")
        .explode("label")
        .group_by("label", "item", "body")
        .agg(both=pl.len(), examples=pl.col("id").head(EXAMPLES))
        .join(excused, on=["item", "label"], how="left")
        .with_columns(pl.col("body") - pl.col("excused").fill_null(0))
        .drop("excused")
        .filter(
            pl.col("body") >= settings.min_support, pl.col("both") / pl.col("body") >= settings.min_confidence
        )
        .join(vetoed, on=["item", "label"], how="anti")
        .join(heads, on="label")
        .sort("label", "item")
    )
    found: dict[str, list[Clause]] = {}
    for label, item, body, both, ids, head in pairs.iter_rows():
        counts = Counts(proteins.height, body, head, both)
        clause = counts.clause((Condition("signature", (item,)),), counts.succession, examples=tuple(ids))
        found.setdefault(label, []).append(clause)
    return found
