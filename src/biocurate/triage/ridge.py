"""The default method: ridge regression on terms and topics, in two passes."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from biocurate.triage.features import Features
from biocurate.triage.measures import Flags
from biocurate.triage.recipes import Recipe
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels, Landmarks, Scorer, place
from biocurate.triage.topics import Floats

_STAND_INS, _STAND_INS_PER_POSITIVE = 10_000, 10  # more would only cost time
_STAND_IN_WORTH = 0.5  # at most, beside a rejection
_FIRST_BLANKS, _SECOND_BLANKS = 20, 800  # many in the first pass would make every stand-in a suspect
_STRENGTH, _MANY_POSITIVES = 2.0, 200  # a positive's weight against the penalty, which wanes past this many
_TOPIC_WEIGHT, _FEW_POSITIVES = 0.2, 10  # topics overfit a handful
_LANDMARKS = 500
_SUSPECT_SCORE, _SUSPECT_WIDTH = -0.1, 0.2  # targets are 1 and -1
_SECOND_PASS_BACKGROUND = 3.0  # the background weighs this much more once the suspects are out
_ENOUGH_POSITIVES, _STAND_INS_PER_PROMOTION, _PROMOTED_WORTH = 13, 20, 0.3
_TOLERANCE, _MOST_STEPS = 0.01, 30
_LEVEL_SAMPLE, _LEVEL_LEAST = 3000, 20
_LEVEL_EDGES = (0.02, 0.3, 0.7, 0.88, 0.96, 0.995)


def fit_default(recipe: Recipe, features: Features, labels: Labels) -> Scorer:
    positives, rejected = features.draw(labels == POSITIVE), features.draw(labels == NEGATIVE)
    stand_ins = features.draw(labels == UNLABELLED, max(_STAND_INS, _STAND_INS_PER_POSITIVE * len(positives)))
    rows = np.concatenate([positives, rejected, stand_ins])
    training = features.take(rows)
    training = training.with_blank(training.present[len(positives) :].sum(axis=0) > 0)
    positive, unlabelled = (np.append(labels[rows] == label, False) for label in (POSITIVE, UNLABELLED))
    regression, importance = _Regression(training, positive), _importance(positive, unlabelled, training.lots)

    # A stand-in that the first pass takes for relevant probably is, and must not count against its kind.
    cautious = regression.solve(positive, _diluted(importance, unlabelled, _FIRST_BLANKS))
    first = _level(cautious, recipe, training, ~positive)(training)
    suspect = unlabelled * (1 + np.tanh((first - _SUSPECT_SCORE) / _SUSPECT_WIDTH)) / 2
    importance = _diluted(importance, unlabelled, _SECOND_BLANKS)
    importance *= np.where(positive, 1, _SECOND_PASS_BACKGROUND * (1 - suspect))
    # The very best of them help a handful of positives to show what they have in common.
    promoted = np.zeros_like(positive)
    wanted = np.clip(_ENOUGH_POSITIVES - len(positives), 0, len(stand_ins) // _STAND_INS_PER_PROMOTION)
    promoted[np.argsort(np.where(unlabelled, -first, np.inf), kind="stable")[:wanted]] = True
    importance[promoted] = _PROMOTED_WORTH * importance[positive].mean()
    return _level(regression.solve(positive | promoted, importance), recipe, training, ~positive)


def _importance(positive: Flags, unlabelled: Flags, lots: NDArray[np.uint64]) -> Floats:
    """Each record's weight in the loss. The positives together weigh as much as all the others."""
    # Records with the same content draw the same lot, and share the weight of one.
    _, original, copies = np.unique(lots[unlabelled], return_inverse=True, return_counts=True)
    worth = np.ones(len(positive))
    # Rejections come from the top of the queue, and must not be drowned by the stand-ins.
    worth[unlabelled] = min(_STAND_IN_WORTH, positive.sum() / max(len(copies), 1)) / copies[original]
    worth[-1] = 0  # the blank
    sides = worth[positive].sum(), worth[~positive].sum()
    # The smaller side sets the scale: a few candidates, weighed up to match thousands of positives, would
    # only be memorised as negatives.
    total = _STRENGTH * min(sides) / np.sqrt(1 + min(sides) / _MANY_POSITIVES)
    return np.asarray(total * worth / np.where(positive, *sides), np.float32)


def _diluted(importance: Floats, unlabelled: Flags, blanks: int) -> Floats:
    """The stand-ins share their weight with this many blanks, for which the last record stands.

    A small pool says little about what is irrelevant: most of it may be relevant, and each candidate counts
    against itself. Blanks resemble nothing, so they turn the score towards plain likeness to the positives.
    """
    moved = importance * unlabelled * np.float32(blanks / (blanks + unlabelled.sum()))
    return np.append((importance - moved)[:-1], moved.sum())


class _Regression:
    """The training records as a linear map from the weights of terms and landmarks to scores."""

    def __init__(self, features: Features, positive: Flags) -> None:
        self._matrix, self._terms = features.matrix, features.matrix.shape[1]
        # A field that mostly one side has would tell the sides apart, whatever it says.
        had, seen = features.present[positive].mean(axis=0), features.present[~positive].mean(axis=0)
        in_background, in_positives = _sufficiency(seen, had), _sufficiency(had, seen)
        if not (had * seen).any():  # titles against abstracts, say: there is nothing else to go by
            in_background = np.ones_like(in_background)
        self._shares = features.present * in_background * in_positives
        # What the titles of bare positives teach also applies to abstracts, where it must count for more.
        self._trust = in_background * (2 - in_positives)
        background = features.present & ~positive[:, None]
        self._averaging = (background / np.maximum(background.sum(axis=0), 1)).astype(np.float32)

        centres = np.einsum("rf,rft->ft", self._averaging, features.topics)
        places = place(features, self._shares, centres)
        room = _LANDMARKS if places.shape[1] else 0
        chosen = features.draw(positive, room // 2)
        chosen = np.append(chosen, features.draw(~positive, room - len(chosen)))
        self._landmarks = Landmarks(centres, places[chosen])
        self._closeness = self._landmarks.closeness(places)
        # Nystroem's method: closeness to the landmarks, whitened, stands for the kernel between all records.
        among = self._closeness[chosen].astype(np.float64) + 0.01 * np.eye(len(chosen))
        weight = _TOPIC_WEIGHT * positive.sum() / (positive.sum() + _FEW_POSITIVES)
        self._whitening = (weight**0.5 * np.linalg.inv(np.linalg.cholesky(among)).T).astype(np.float32)

    def solve(self, relevant: Flags, importance: Floats) -> Scorer:
        """Minimise weighted squared error plus squared weights, by conjugate gradients."""
        targets, share = np.where(relevant, 1, -1).astype(np.float32), importance / importance.sum()

        def pull(errors: Floats) -> Floats:
            return self._backward(importance * (errors - share @ errors))  # the intercept takes the mean

        residual = pull(targets)
        weights, direction = np.zeros_like(residual), residual.copy()
        size = float(residual @ residual)
        enough = max(_TOLERANCE**2 * size, 1e-12)
        for _ in range(_MOST_STEPS):
            if size <= enough:
                break
            curved = pull(self._forward(direction)) + direction
            step = size / float(direction @ curved)
            weights += step * direction
            residual -= step * curved
            size, before = float(residual @ residual), size
            direction = residual + size / before * direction
        return Scorer(
            weights=weights[: self._terms],
            intercept=float(share @ (targets - self._forward(weights))),
            trust=self._trust,
            ordinary=(self._averaging * self._by_field(weights)).sum(axis=0),
            landmarks=self._landmarks,
            landmark_weights=self._whitening @ weights[self._terms :],
            levels=np.zeros((len(self._trust), 2, len(_LEVEL_EDGES) - 1), np.float32),
        )

    def _by_field(self, weights: Floats) -> Floats:
        return np.asarray(self._matrix @ weights[: self._terms]).reshape(self._shares.shape)

    def _forward(self, weights: Floats) -> Floats:
        by_field = self._by_field(weights)
        by_field -= (self._averaging * by_field).sum(axis=0)
        by_topic = self._closeness @ (self._whitening @ weights[self._terms :])
        return np.asarray((self._shares * by_field).sum(axis=1) + by_topic)

    def _backward(self, errors: Floats) -> Floats:
        by_field = self._shares * errors[:, None]
        by_field -= self._averaging * by_field.sum(axis=0)
        return np.concatenate([self._matrix.T @ by_field.ravel(), errors @ self._closeness @ self._whitening])


def _sufficiency(share: NDArray[np.float64], other: NDArray[np.float64]) -> Floats:
    """1 where a field is at least half as common on this side as on the other, falling to 0."""
    return np.sqrt(np.minimum(1, 2 * share / np.maximum(other, 1e-9))).astype(np.float32)


def _level(scorer: Scorer, recipe: Recipe, features: Features, background: Flags) -> Scorer:
    """Less text gives scores nearer the middle. Measure that by hiding each optional field, and undo it."""
    levels = scorer.levels.copy()
    for name, natural in recipe.optional.items():
        field = list(recipe.fields).index(name)
        # Some records lack a field by nature, as letters do an abstract. Where many more do, it was lost.
        lacking = 1 - features.present[background, field].mean()
        lost = np.clip(lacking / natural - 1, 0, 1) if natural else 1
        whole = features.draw(background & features.present[:, field], _LEVEL_SAMPLE)
        if not lost or len(whole) < _LEVEL_LEAST:
            continue
        sample = features.take(whole)
        hidden = replace(sample, present=sample.present & (np.arange(len(levels)) != field))
        full, bare = _profile(scorer(sample)), _profile(scorer(hidden))
        levels[field] = bare, lost * (full - bare)
    return replace(scorer, levels=levels)


def _profile(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean score in each band of the ranking."""
    bands = np.linspace(_LEVEL_EDGES[:-1], _LEVEL_EDGES[1:], 9)
    return np.asarray(np.quantile(scores, bands).mean(axis=0))
