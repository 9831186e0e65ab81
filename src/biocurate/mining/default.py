"""The default learner: propose ANDs liberally, score them by trials on held-out genera, keep the useful."""

import numpy as np
import polars as pl

from biocurate import progress
from biocurate.mining import scoring
from biocurate.mining.candidates import propose
from biocurate.mining.corpus import Array, Corpus, Status
from biocurate.mining.features import describe
from biocurate.mining.items import ItemFacts
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.results import Mined
from biocurate.mining.scoring import Trial
from biocurate.mining.selection import select
from biocurate.mining.settings import Settings
from biocurate.rules import Field

_FOLDS = 5
_VETO_WEIGHT = 5  # witnesses; a rejection is a finding, where a missing comment may be an oversight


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
        score = scoring.fit(trial)
        tried = trial.best(score(trial.features))
        threshold = scoring.threshold(trial, tried) if settings.min_score is None else settings.min_score

        candidates = propose(corpus, everything, facts, settings)
        scores = score(describe(candidates, facts))
        vetoes = candidates.by_status(everything.proteins)[:, Status.VETOED]
        scores *= candidates.right / (candidates.right + _VETO_WEIGHT * vetoes)
        clauses = select(candidates, scores.round(4), threshold, field)
    made = trial.proteins * (tried >= threshold) * (trial.status != Status.IMPLIED)
    found = np.bincount(trial.label, made * (trial.status == Status.STATED), len(corpus.labels)).astype(int)
    held_out: dict[str, float] = {"calls": int(made.sum())}
    if made.any():
        held_out["precision"] = round(float(found.sum() / made.sum()), 3)
        held_out["recall"] = round(float(found.sum() / (everything.proteins @ corpus.stated).sum()), 3)
    return Mined(clauses, threshold, dict(zip(corpus.labels, found.tolist(), strict=True)), held_out)


def _deal(sizes: Array) -> Array:
    """A fold for each genus: the largest first, each to the fold that is smallest so far."""
    folds, loads = np.zeros(len(sizes), int), np.zeros(_FOLDS)
    for genus in np.argsort(-sizes.round(6), kind="stable"):
        folds[genus] = loads.argmin()
        loads[folds[genus]] += sizes[genus]
    return folds
