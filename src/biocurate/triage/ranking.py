"""Candidates in the order in which a curator should read them."""

import logging

import numpy as np
import polars as pl

from biocurate.errors import DataError
from biocurate.formats.reading import table_of
from biocurate.formats.repeats import resolve_repeats
from biocurate.triage.learner import Fit, Learner
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels

log = logging.getLogger(__name__)


def rank_unlabelled(records: pl.DataFrame, labels: Labels, method: str) -> pl.DataFrame:
    """The records that have no label, described, best first."""
    fit = fit_once(records, labels, method)
    return best_first(fit.learner.describe(fit, np.flatnonzero(labels == UNLABELLED)))


def fit_once(records: pl.DataFrame, labels: Labels, method: str) -> Fit:
    """Fit, and refuse to go on where the order would be arbitrary."""
    fit = Learner(records, method).fit(labels)
    if not fit.scorer.weights.any():
        raise DataError(
            "the positives and the other records have no text or terms that can be compared; "
            "get their full records with: biocurate fetch"
        )
    return fit


def best_first(described: pl.DataFrame) -> pl.DataFrame:
    # Ids and the order of files often follow the labels, so ties go by the text.
    return described.sort("score", "title", "reasons", "id", descending=[True, False, False, False])


def combine(
    candidates: pl.DataFrame, positives: pl.DataFrame, negatives: pl.DataFrame
) -> tuple[pl.DataFrame, Labels]:
    """One row and one label for each distinct record. One that is given both ways counts as a positive."""
    table = table_of(candidates)
    # Examples come last, so that no deletion among the candidates can remove one.
    groups = {"offered": candidates, "rejected": negatives, "accepted": positives}
    marked = (
        table.conform(frame).with_columns(
            pl.lit(name == group or None, pl.Boolean).alias(name) for name in groups
        )
        for group, frame in groups.items()
    )
    records = resolve_repeats(pl.concat(marked), quiet=True)
    offered, rejected, accepted = (records[name].is_not_null().to_numpy() for name in groups)
    if surplus := candidates.height - offered.sum():
        log.info("%s of the candidates' rows are repeats, old versions or deletions.", f"{surplus:,}")
    if len(both := records["id"].filter(accepted & rejected)):
        log.warning(
            "%s among both the positives and the negatives, and counted as positive: %s",
            "1 record is" if len(both) == 1 else f"{len(both):,} records are",
            ", ".join(both[:5]) + (", ..." if len(both) > 5 else ""),
        )
    labels = np.select([accepted, rejected], [POSITIVE, NEGATIVE], UNLABELLED).astype(np.int8)
    return records.drop(list(groups)), labels
