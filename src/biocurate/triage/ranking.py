"""Candidates in the order in which a curator should read them."""

import logging

import numpy as np
import polars as pl

from biocurate.formats.reading import table_of
from biocurate.formats.repeats import resolve_repeats
from biocurate.triage.learner import Learner
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels

log = logging.getLogger(__name__)


def rank(
    candidates: pl.DataFrame,
    positives: pl.DataFrame,
    negatives: pl.DataFrame | None = None,
    *,
    method: str = "default",
) -> pl.DataFrame:
    """The candidates that are not already labelled, best first."""
    return rank_unlabelled(*combine(candidates, positives, negatives), method)


def rank_unlabelled(records: pl.DataFrame, labels: Labels, method: str) -> pl.DataFrame:
    learner = Learner(records, method)
    return best_first(learner.describe(learner.fit(labels), np.flatnonzero(labels == UNLABELLED)))


def best_first(described: pl.DataFrame) -> pl.DataFrame:
    # Ids and the order of files often follow the labels, so ties go by the text.
    return described.sort("score", "title", "reasons", "id", descending=[True, False, False, False])


def combine(
    candidates: pl.DataFrame, positives: pl.DataFrame | None = None, negatives: pl.DataFrame | None = None
) -> tuple[pl.DataFrame, Labels]:
    """One row and one label for each distinct record. One that is given both ways counts as a positive."""
    table = table_of(candidates)
    groups = {UNLABELLED: candidates, NEGATIVE: negatives, POSITIVE: positives}
    records = resolve_repeats(
        pl.concat(
            table.conform(frame).with_columns(
                accepted=pl.lit(label == POSITIVE or None, pl.Boolean),
                rejected=pl.lit(label == NEGATIVE or None, pl.Boolean),
            )
            for label, frame in groups.items()
            if frame is not None
        )
    )
    accepted, rejected = (records[name].is_not_null().to_numpy() for name in ("accepted", "rejected"))
    if len(both := records["id"].filter(accepted & rejected)):
        log.warning(
            "%s among both the positives and the negatives, and counted as positive: %s",
            "1 record is" if len(both) == 1 else f"{len(both):,} records are",
            ", ".join(both[:5]) + (", ..." if len(both) > 5 else ""),
        )
    labels = np.select([accepted, rejected], [POSITIVE, NEGATIVE], UNLABELLED).astype(np.int8)
    return records.drop("accepted", "rejected"), labels
