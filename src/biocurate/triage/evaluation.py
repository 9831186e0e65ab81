"""The triage paper's evaluation: recall by cross-validation on known positives, precision by judging hits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biocurate import progress
from biocurate.triage import measures
from biocurate.triage.learner import Learner
from biocurate.triage.measures import Estimate, Flags, Numbers
from biocurate.triage.scorer import HELD_OUT, NEGATIVE, POSITIVE, UNLABELLED, Labels

_CURVE_POINTS = 200
NEVER_TESTED = -1


@dataclass(frozen=True)
class Trial:
    """Records, what a method may learn of them, and what is known for checking it."""

    records: pl.DataFrame
    labels: Labels  # what training sees
    folds: NDArray[np.intp]  # the fold in which each record is scored, or NEVER_TESTED
    pool: Flags  # the list that a curator would read
    truth: Labels  # POSITIVE, NEGATIVE, or UNLABELLED where nobody has judged
    interesting: Flags


@dataclass(frozen=True)
class Prediction:
    scores: Numbers
    hits: Flags


@dataclass(frozen=True)
class TriageEvaluation:
    """`table` has a row per method, and further rows for database sections and rounds of relabelling.

    Each of recall, precision, f1, interesting and average_precision has `_low` and `_high`, its 95%
    interval. `curves` (method, reviewed, precision, recall) is empty unless the whole pool is judged.
    """

    table: pl.DataFrame
    curves: pl.DataFrame
    about: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {"version": 1, **self.about, "results": self.table.to_dicts()}


def stratified_folds(ids: pl.Series, labels: Labels, folds: int, seed: int) -> NDArray[np.intp]:
    """Folds with equal shares of each label, decided by the ids and not by the order of the files."""
    keys = np.array([crc32(id.encode()) for id in ids])
    shuffled = np.argsort(keys, kind="stable")[np.random.default_rng(seed).permutation(len(keys))]
    dealt = np.empty(len(keys), np.intp)
    dealt[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(keys)) % folds
    return dealt


def out_of_fold(learner: Learner, labels: Labels, folds: NDArray[np.intp]) -> Prediction:
    """Each record's score and yes or no, from a model that never saw it."""
    scores, hits = np.zeros(len(labels)), np.zeros(len(labels), bool)
    tested = np.unique(folds[folds != NEVER_TESTED])
    with progress.track("folds", len(tested)) as advance:
        for fold in tested:
            held = folds == fold
            fit = learner.fit(np.where(held, HELD_OUT, labels).astype(np.int8))
            scores[held], hits[held] = fit.scores[held], fit.scores[held] >= fit.threshold
            advance(1)
    return Prediction(scores, hits)


def relabelling_rounds(learner: Learner, trial: Trial, rounds: int) -> Iterator[Prediction]:
    """The first prediction, then one after each round in which the curator judges the pool's hits."""
    labels = trial.labels
    for _ in range(rounds + 1):
        prediction = out_of_fold(learner, labels, trial.folds)
        yield prediction
        labels = np.where(trial.pool & prediction.hits, trial.truth, labels)


def sections(records: pl.DataFrame) -> dict[str, Flags]:
    """All records, and Swiss-Prot and TrEMBL apart where there are both."""
    parts = {"all": np.ones(records.height, bool)}
    if "reviewed" in records.columns and records["reviewed"].drop_nulls().n_unique() == 2:
        for name, reviewed in (("Swiss-Prot", True), ("TrEMBL", False)):
            parts[name] = records["reviewed"].eq_missing(reviewed).to_numpy()
    return parts


def measure(trial: Trial, prediction: Prediction, section: Flags) -> dict[str, float | None]:
    """One row of the paper's Tables II to IV."""
    known = section & (trial.labels == POSITIVE) & (trial.folds != NEVER_TESTED)
    pool, relevant = section & trial.pool, trial.truth == POSITIVE
    hits = pool & prediction.hits
    judged = hits & (trial.truth != UNLABELLED)
    counts = {
        "known": _count(known),
        "recalled": _count(known & prediction.hits),
        "pool": _count(pool),
        "hits": _count(hits),
        "judged": _count(judged),
        "right": _count(judged & relevant),
    }
    ranked = is_fully_judged(trial) and (pool & relevant).any()
    scored = prediction.scores[pool], relevant[pool]
    estimates = {
        "recall": measures.share(counts["recalled"], counts["known"]),
        "precision": measures.share(counts["right"], counts["judged"]),
        "f1": measures.f1(counts["right"], counts["judged"], counts["recalled"], counts["known"]),
        "interesting": measures.share(
            _count(judged & trial.interesting), counts["judged"] if trial.interesting.any() else 0
        ),
        "average_precision": measures.average_precision_interval(*scored) if ranked else Estimate(),
    }
    return {
        **{
            name + suffix: number
            for name, estimate in estimates.items()
            for suffix, number in zip(("", "_low", "_high"), estimate, strict=True)
        },
        "work_saved_95": measures.work_saved(*measures.reading_curve(*scored), counts["pool"])
        if ranked
        else None,
        "pool_recall": counts["right"] / _count(pool & relevant) if ranked else None,
        "no_keywords_or_go": _bare_share(trial.records, known),
        "pool_no_keywords_or_go": _bare_share(trial.records, pool),
        **counts,
    }


def is_fully_judged(trial: Trial) -> bool:
    truths = trial.truth[trial.pool]
    return bool((truths != UNLABELLED).all() and (truths == POSITIVE).any() and (truths == NEGATIVE).any())


def curve(method: str, read: NDArray[np.intp], found: NDArray[np.intp], relevant: int) -> pl.DataFrame:
    """Precision and recall as the pool is read."""
    return pl.DataFrame(
        {
            "method": method,
            "reviewed": read,
            "found": found,
            "precision": found / read,
            "recall": found / relevant,
        },
        schema_overrides={"method": pl.String},
    )


def precision_recall(method: str, trial: Trial, prediction: Prediction) -> pl.DataFrame:
    """A curve of at most a few hundred points, evenly spread over recall."""
    if not is_fully_judged(trial):
        return curve(method, np.empty(0, np.intp), np.empty(0, np.intp), 1)
    read, found = measures.reading_curve(prediction.scores[trial.pool], trial.truth[trial.pool] == POSITIVE)
    steps = np.searchsorted(found, np.linspace(1, found[-1], _CURVE_POINTS))
    points = np.union1d(steps, [len(read) - 1])
    return curve(method, read[points], found[points], found[-1])


def _count(flags: Flags) -> int:
    return int(flags.sum())


def _bare_share(records: pl.DataFrame, among: Flags) -> float | None:
    """The share of protein records that no keyword or GO rule can find."""
    if "go" not in records.columns or (records["word_counts"] != "").any() or not among.any():
        return None
    bare = (records["keywords"].list.len() + records["go"].list.len()).to_numpy() == 0
    return float(bare[among].mean())
