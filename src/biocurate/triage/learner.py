"""The one triage learner: featurise once, fit as often as the labels change."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from biocurate.errors import DataError
from biocurate.formats.reading import table_of
from biocurate.triage.features import Rows, learn_features, read_columns
from biocurate.triage.model import TriageModel, titles
from biocurate.triage.novelty import Holdings, families_of
from biocurate.triage.presets import fit_preset
from biocurate.triage.recipes import kind_of, recipe_for
from biocurate.triage.ridge import fit_default
from biocurate.triage.scorer import HELD_OUT, NEGATIVE, POSITIVE, UNLABELLED, Labels, Scorer

__all__ = ["HELD_OUT", "NEGATIVE", "POSITIVE", "UNLABELLED", "Fit", "Learner"]

ID_COLUMNS = ("id", "pmid", "pmcid", "doi")
_THRESHOLD_FOLDS, _FEW_POSITIVES = 3, 20

# The dense products here are small: more threads only spin, and would make the last digits vary by machine.
one_blas_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


@dataclass(frozen=True)
class Fit:
    labels: Labels
    scores: NDArray[np.float64]  # of every record; in-sample, unless it was held out
    scorer: Scorer
    learner: "Learner" = field(repr=False)

    @cached_property
    def threshold(self) -> float:
        """The least score that means "relevant", chosen from the training labels alone."""
        with one_blas_thread():
            return self.learner.threshold(self)


class Learner:
    """Papers or proteins, labelled or not, as features. It never changes, so threads can share it."""

    def __init__(self, records: pl.DataFrame, method: str = "default") -> None:
        self.method, self.kind = method, kind_of(records)
        self.records = table_of(records).conform(records)
        recipe = recipe_for(method, self.kind)
        self._terms = read_columns(self.records, recipe)
        with one_blas_thread():
            self._featuriser, self._features = learn_features(recipe, self._terms, records.height)

    def fit(self, labels: Labels) -> Fit:
        """Learn from each record's label: POSITIVE, NEGATIVE, UNLABELLED, or HELD_OUT to only score it."""
        if not (labels == POSITIVE).any():
            raise DataError("there are no positives to learn from; give some with --positives")
        if not _is_background(labels).any():
            raise DataError("every record is a positive; add candidates or negatives to compare them with")
        with one_blas_thread():
            scorer = self._train(labels)
            return Fit(labels, scorer(self._features), scorer, self)

    def describe(self, fit: Fit, rows: Rows) -> pl.DataFrame:
        """`id`, `score`, `title`, `reasons`, `novelty`, `nearest` and `nearest_title` of these records."""
        rows = np.asarray(rows, np.intp)
        return self.model(fit).describe(self.records, self._terms, self._features, rows, fit.scores)

    def model(self, fit: Fit) -> TriageModel:
        rows = self._features.draw(fit.labels == POSITIVE)
        known = self.records[rows]
        holdings = Holdings(
            known["id"],
            titles(known),
            self._featuriser.subject(self._features, rows),
            {} if self.kind == "papers" else families_of(known),
        )
        ids = self.records.select(name for name in ID_COLUMNS if name in self.records.columns)
        labelled = ids.filter(fit.labels >= NEGATIVE)
        return TriageModel(self.method, self.kind, self._featuriser, fit.scorer, holdings, labelled)

    def threshold(self, fit: Fit) -> float:
        """The presets say yes above 0. The default's cut is the one that does best on held-out records.

        Recall squared over the number of hits is proportional to precision times recall, even where
        relevant records hide among the unlabelled.
        """
        labels = fit.labels
        sides = [self._features.draw(side) for side in (labels == POSITIVE, _is_background(labels))]
        folds = min(_THRESHOLD_FOLDS, *map(len, sides))
        if self.method != "default" or folds < 2:
            return 0.0
        scores = np.zeros(len(labels))
        for fold in range(folds):
            held, others = np.concatenate([side[fold::folds] for side in sides]), labels.copy()
            others[held] = HELD_OUT
            scorer = self._train(others)
            scores[held] = scorer(self._features.take(held))
            if len(sides[0]) < _FEW_POSITIVES:  # holding out any of them shifts every score
                rest = np.flatnonzero(_is_background(others))
                scores[held] += np.median(fit.scores[sides[1]]) - np.median(scorer(self._features.take(rest)))
        cuts, everything = np.sort(scores[sides[0]])[::-1], np.sort(scores[labels != HELD_OUT])
        merit = np.arange(1, len(cuts) + 1) ** 2 / (len(everything) - np.searchsorted(everything, cuts))
        return float(cuts[merit >= 0.99 * merit.max()].mean())

    def _train(self, labels: Labels) -> Scorer:
        if self.method == "default":
            return fit_default(self._featuriser.recipe, self._features, labels)
        return fit_preset(self.method, self._features, labels)


def _is_background(labels: Labels) -> NDArray[np.bool_]:
    return np.asarray((labels == NEGATIVE) | (labels == UNLABELLED))
