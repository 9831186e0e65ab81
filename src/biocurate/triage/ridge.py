"""The default method: ridge regression on terms and topics, in two passes."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from biocurate.triage.features import Features
from biocurate.triage.recipes import Recipe
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels, Landmarks, Scorer, place
from biocurate.triage.topics import Floats

_STAND_INS, _STAND_INS_PER_POSITIVE = 10_000, 10  # more would only cost time
_STAND_IN_WORTH = 0.3  # at most, beside a rejection
_STRENGTH, _MANY_POSITIVES = 2.0, 200  # a positive's weight against the penalty, which wanes past this many
_TOPIC_WEIGHT, _FEW_POSITIVES = 0.15, 10  # topics overfit a handful
_LANDMARKS = 500
_SUSPECT_SCORE, _SUSPECT_WIDTH = -0.1, 0.2  # targets are 1 and -1
_SECOND_PASS_BACKGROUND = 2.0
_TOLERANCE, _MOST_STEPS = 0.01, 30
_LEVEL_SAMPLE, _LEVEL_LEAST = 3000, 20


def fit_default(recipe: Recipe, features: Features, labels: Labels) -> Scorer:
    positives, rejected = features.draw(labels == POSITIVE), features.draw(labels == NEGATIVE)
    stand_ins = features.draw(labels == UNLABELLED, max(_STAND_INS, _STAND_INS_PER_POSITIVE * len(positives)))
    rows = np.concatenate([positives, rejected, stand_ins])
    training, labels = features.take(rows), labels[rows]
    regression, importance = _Regression(training, labels == POSITIVE), _importance(labels)

    # A stand-in that the first pass takes for relevant probably is, and must not count against its kind.
    first = regression.solve(importance)(training)
    suspect = (labels == UNLABELLED) * (1 + np.tanh((first - _SUSPECT_SCORE) / _SUSPECT_WIDTH)) / 2
    importance *= np.where(labels == POSITIVE, 1, _SECOND_PASS_BACKGROUND * (1 - suspect))
    return _level(regression.solve(importance), recipe, training, labels != POSITIVE)


def _importance(labels: Labels) -> Floats:
    """Each record's weight in the loss. The positives together weigh as much as all the others."""
    positive, unlabelled = labels == POSITIVE, labels == UNLABELLED
    # Weighing a few candidates against thousands of positives would only memorise them as negatives.
    side = min(positive.sum(), (~positive).sum())
    # Rejections come from the top of the queue, and must not be drowned by the stand-ins.
    weights = np.where(unlabelled, min(_STAND_IN_WORTH, side / max(unlabelled.sum(), 1)), 1)
    weights /= np.where(positive, positive.sum(), weights[~positive].sum())
    return np.asarray(weights * side * _STRENGTH / np.sqrt(1 + side / _MANY_POSITIVES), np.float32)


class _Regression:
    """The training records as a linear map from the weights of terms and landmarks to scores."""

    def __init__(self, features: Features, positive: NDArray[np.bool_]) -> None:
        self._matrix, self._terms = features.matrix, features.matrix.shape[1]
        self._targets = np.where(positive, 1, -1).astype(np.float32)
        # A field that mostly positives have would tell them apart, whatever it says.
        had, seen = features.present[positive].mean(axis=0), features.present[~positive].mean(axis=0)
        self._trust = np.sqrt(np.minimum(1, 2 * seen / np.maximum(had, 1e-9))).astype(np.float32)
        self._shares = features.present * self._trust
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

    def solve(self, importance: Floats) -> Scorer:
        """Minimise weighted squared error plus squared weights, by conjugate gradients."""
        share = importance / importance.sum()

        def pull(errors: Floats) -> Floats:
            return self._backward(importance * (errors - share @ errors))  # the intercept takes the mean

        residual = pull(self._targets)
        weights, direction = np.zeros_like(residual), residual.copy()
        size = residual @ residual
        enough = max(_TOLERANCE**2 * size, 1e-12)
        for _ in range(_MOST_STEPS):
            if size <= enough:
                break
            curved = pull(self._forward(direction)) + direction
            step = size / (direction @ curved)
            weights += step * direction
            residual -= step * curved
            size, before = residual @ residual, size
            direction = residual + size / before * direction
        return Scorer(
            weights=weights[: self._terms],
            intercept=float(share @ (self._targets - self._forward(weights))),
            trust=self._trust,
            ordinary=(self._averaging * self._by_field(weights)).sum(axis=0),
            landmarks=self._landmarks,
            landmark_weights=self._whitening @ weights[self._terms :],
            levels=np.tile(np.array([1, 0], np.float32), (len(self._trust), 1)),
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


def _level(scorer: Scorer, recipe: Recipe, features: Features, background: NDArray[np.bool_]) -> Scorer:
    """Less text gives scores nearer the middle. Measure that by hiding each optional field, and undo it."""
    levels = scorer.levels.copy()
    for name, natural in recipe.optional.items():
        field = list(recipe.fields).index(name)
        # Letters and comments have no abstract, and less to offer. Where many more lack one, it was lost.
        lacking = 1 - features.present[background, field].mean()
        lost = np.clip(lacking / natural - 1, 0, 1) if natural else 1
        whole = features.draw(background & features.present[:, field], _LEVEL_SAMPLE)
        if not lost or len(whole) < _LEVEL_LEAST:
            continue
        sample = features.take(whole)
        hidden = replace(sample, present=sample.present & (np.arange(len(levels)) != field))
        (middle, top), (bare_middle, bare_top) = (_middle_and_top(scorer(view)) for view in (sample, hidden))
        gain = np.clip((top - middle) / max(bare_top - bare_middle, 1e-9), 0.5, 4) ** lost
        levels[field] = gain, middle - gain * bare_middle
    return replace(scorer, levels=levels)


def _middle_and_top(scores: NDArray[np.float64]) -> tuple[float, float]:
    return float(np.median(scores)), float(np.sort(scores)[-max(len(scores) // 10, 5) :].mean())
