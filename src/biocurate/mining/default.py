"""The default learner: propose ANDs liberally, score them by trials on held-out genera, keep the useful."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from biocurate import progress
from biocurate.mining import scoring
from biocurate.mining.candidates import propose
from biocurate.mining.corpus import Array, Corpus, Sample, Status
from biocurate.mining.features import describe
from biocurate.mining.items import ItemFacts
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.scoring import Trial
from biocurate.mining.selection import select
from biocurate.mining.settings import Settings
from biocurate.rules import Clause, Field

_FOLDS = 5
_VETO_WEIGHT = 5  # witnesses; a rejection is a finding, where a missing comment may be an oversight


class Mined(NamedTuple):
    clauses: dict[str, list[Clause]]
    threshold: float
    coverage: dict[str, list[int]]  # by label: its proteins, those found when held out, its genera
    held_out: dict[str, Any]


def mine_default(
    examples: pl.DataFrame, kind: str, field: Field, settings: Settings, knowledge: Knowledge
) -> Mined:
    """Rules for the examples' labels, which are of `kind`, on their items, which are values of `field`."""
    corpus = Corpus(examples, kind, knowledge)
    facts = ItemFacts(corpus, knowledge.interpro)
    folds = _deal(corpus.genus_sizes)
    everything = corpus.sample(folds >= 0)
    with progress.track("rounds of mining", _FOLDS + 1) as advance:
        trials = []
        for fold in range(_FOLDS):
            candidates = propose(corpus, corpus.sample(folds != fold), facts, settings)
            trials.append(Trial.of(candidates, describe(candidates, facts), corpus.sample(folds == fold)))
            advance(1)
        trial = Trial.pooled(trials)
        weights = scoring.fit(trial)
        tried = trial.scores(weights)
        threshold = scoring.threshold(trial, tried)

        candidates = propose(corpus, everything, facts, settings)
        scores = scoring.score(describe(candidates, facts), weights)
        vetoes = candidates.by_status(everything.proteins)[:, Status.VETOED]
        scores *= candidates.right / (candidates.right + _VETO_WEIGHT * vetoes)
        clauses = select(candidates, scores.round(4), threshold, field)
    return Mined(clauses, threshold, *_record(corpus, everything, trial, tried >= threshold))


def _deal(sizes: Array) -> Array:
    """A fold for each genus: the largest first, each to the fold that is smallest so far."""
    folds, loads = np.zeros(len(sizes), int), np.zeros(_FOLDS)
    for genus in np.argsort(-sizes.round(6), kind="stable"):
        folds[genus] = loads.argmin()
        loads[folds[genus]] += sizes[genus]
    return folds


def _record(
    corpus: Corpus, everything: Sample, trial: Trial, made: Array
) -> tuple[dict[str, list[int]], dict[str, Any]]:
    """How the calls that were `made` fared on held-out genera: by label, and in all."""
    right = trial.proteins * made * (trial.status == Status.STATED)
    calls = int(trial.proteins @ (made & (trial.status != Status.IMPLIED)))
    proteins = everything.proteins @ corpus.stated
    genera = (corpus.stated.T @ everything.genera > 0).sum(axis=1)
    counts = np.column_stack([proteins, np.bincount(trial.label, right, len(proteins)), genera]).astype(int)
    coverage = {label: row for label, row in zip(corpus.labels, counts.tolist(), strict=True) if row[0]}
    if not calls:
        return coverage, {"calls": 0}
    figures = {"precision": right.sum() / calls, "recall": right.sum() / proteins.sum()}
    return coverage, {"calls": calls} | {name: round(float(value), 3) for name, value in figures.items()}
