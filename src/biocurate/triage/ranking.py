"""Candidates in the order in which a curator should read them."""

import numpy as np
import polars as pl

from biocurate.formats.reading import table_of
from biocurate.triage.learner import NEGATIVE, POSITIVE, UNLABELLED, Learner


def rank(
    candidates: pl.DataFrame,
    positives: pl.DataFrame,
    negatives: pl.DataFrame | None = None,
    *,
    method: str = "default",
) -> pl.DataFrame:
    """The candidates that are not already labelled, best first."""
    table = table_of(candidates)
    groups = {POSITIVE: positives, NEGATIVE: negatives, UNLABELLED: candidates}
    records = pl.concat(
        table.conform(frame).with_columns(role=role) for role, frame in groups.items() if frame is not None
    ).unique("id", keep="first", maintain_order=True)
    labels = records["role"].to_numpy().astype(np.int8)
    learner = Learner(records, method)
    ranked = learner.describe(learner.fit(labels), np.flatnonzero(labels == UNLABELLED))
    return ranked.sort("score", "id", descending=[True, False])
