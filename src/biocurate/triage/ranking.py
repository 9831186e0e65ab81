"""Candidates in the order in which a curator should read them."""

import logging

import numpy as np
import polars as pl

from biocurate.errors import DataError
from biocurate.formats.reading import table_of
from biocurate.formats.repeats import resolve_repeats
from biocurate.tables import PAPERS
from biocurate.triage.learner import Fit, Learner
from biocurate.triage.recipes import kind_of
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels

log = logging.getLogger(__name__)

_ROW_NUMBER = r"^[0-9]{1,5}$"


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
    marked = pl.concat(
        table.conform(frame).with_columns(
            pl.lit(name == group or None, pl.Boolean).alias(name) for name in groups
        )
        for group, frame in groups.items()
    )
    _refuse_shared_ids(marked)
    records = resolve_repeats(marked, quiet=True)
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


def _refuse_shared_ids(records: pl.DataFrame) -> None:
    """Numbers of rows or lines recur from file to file, and merging by them would lose records."""
    if kind_of(records) == "word counts":
        ids = records.filter(pl.col("word_counts").n_unique().over("id") > 1)["id"]
        advice = "give the files different names, or each line its own id after a #"
    elif table_of(records) is PAPERS:
        words = pl.col("title").str.to_lowercase().str.extract_all(r"\w{4,}")
        in_common = pl.col("words").list.first().list.set_intersection(pl.col("words").list.last()).list.len()
        repeats = (
            records.select("id", "title")
            .filter(pl.col("id").str.contains(_ROW_NUMBER), pl.col("title") != "")
            .filter(pl.col("id").is_duplicated())
            .group_by("id", maintain_order=True)
            .agg(words=words)
        )
        ids = repeats.filter(2 * in_common < pl.col("words").list.first().list.len())["id"]
        if len(ids) <= max(repeats.height / 2, 1):  # a title may be corrected
            return
        advice = "if they number the rows, remove that column or give each paper an id of its own"
    else:
        return
    if len(ids):
        raise DataError(f"different records have the same id, such as {ids[0]}; {advice}")
