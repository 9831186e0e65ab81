"""The default learner: propose ANDs liberally, score them by trials on held-out genera, keep the useful."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from biocurate import progress
from biocurate.mining.candidates import propose
from biocurate.mining.corpus import Corpus, Status
from biocurate.mining.features import describe
from biocurate.mining.items import ItemFacts
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.results import Mined
from biocurate.mining.scoring import Trial, choose_threshold, fit_scorer
from biocurate.mining.selection import select
from biocurate.mining.settings import Settings
from biocurate.mining.sparse import Array
from biocurate.rules import Field

_FOLDS = 5
_DOMINANT = 0.8  # of all witnesses
_VETO_WEIGHT = 5  # witnesses; a rejection is a finding, where a missing comment may be an oversight


def mine_default(
    examples: pl.DataFrame, kind: str, field: Field, settings: Settings, knowledge: Knowledge
) -> Mined:
    """Rules for the examples' labels, which are of `kind`, on their items, which are values of `field`."""
    # One organism has no strains to repeat each other, and without organisms none can be told.
    one_organism = examples.filter(pl.col("vetoed").list.len() == 0).n_unique(["genus", "lineage_ids"]) == 1
    corpus = Corpus(examples.with_columns(genus="id") if one_organism else examples, kind, knowledge)
    facts = ItemFacts(corpus, knowledge.interpro)
    # With little but one genus, the nearest thing to an unseen genus is an unseen set of signatures.
    by_genus = np.bincount(corpus.genus, corpus.weight).max() <= _DOMINANT * corpus.weight.sum()
    folds = _deal(corpus.genus if by_genus else corpus.item_set[corpus.profile], corpus.weight)
    trial = Trial.pooled(list(_trials(corpus, facts, folds, settings)))
    score = fit_scorer(trial)
    tried = trial.best(score(trial.features, trial.stops_short))
    threshold = choose_threshold(trial, tried) if settings.min_score is None else settings.min_score

    everything = corpus.sample(folds >= 0)
    candidates = propose(corpus, everything, facts, settings)
    scores = score(describe(candidates, facts), candidates.stops_short)
    vetoes = candidates.by_status(everything.proteins)[:, Status.VETOED]
    scores *= candidates.right / (candidates.right + _VETO_WEIGHT * vetoes)
    clauses = select(candidates, scores.round(4), threshold, field)

    made = trial.proteins * (tried >= threshold) * (trial.status != Status.IMPLIED)
    found = np.bincount(trial.label, made * (trial.status == Status.STATED), len(corpus.labels)).astype(int)
    unit = "proteins" if one_organism else "genera" if by_genus else "signature sets"
    held_out: dict[str, Any] = {"held out": unit, "calls": int(made.sum())}
    if made.any():
        held_out["precision"] = round(float(found.sum() / made.sum()), 3)
        held_out["recall"] = round(float(found.sum() / (everything.proteins @ corpus.stated).sum()), 3)
    return Mined(clauses, threshold, dict(zip(corpus.labels, found.tolist(), strict=True)), held_out)


def _deal(groups: Array, weights: Array) -> Array:
    """A fold for each protein. Groups go whole, the largest first, to the fold that is smallest so far."""
    sizes = np.bincount(groups, weights).round(6)
    folds, loads = np.zeros(len(sizes), int), np.zeros(_FOLDS)
    for group in np.argsort(-sizes, kind="stable"):
        folds[group] = loads.argmin()
        loads[folds[group]] += sizes[group]
    return np.asarray(folds[groups])


def _trials(corpus: Corpus, facts: ItemFacts, folds: Array, settings: Settings) -> Iterator[Trial]:
    with progress.track("calibration folds", _FOLDS) as advance:
        for fold in range(_FOLDS):
            candidates = propose(corpus, corpus.sample(folds != fold), facts, settings)
            yield Trial.of(candidates, describe(candidates, facts), corpus.sample(folds == fold))
            advance(1)
