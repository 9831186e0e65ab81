"""The default method: ridge regression on terms and topics, in two passes. See docs/triage-methods.md."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from biocurate.triage.features import Features
from biocurate.triage.recipes import Recipe
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels, Landmarks, Scorer
from biocurate.triage.topics import Floats

_STAND_INS, _STAND_INS_PER_POSITIVE = 10_000, 10
_LANDMARKS = 500
_TOPIC_WEIGHT = 0.2
_STRENGTH, _MANY = 2.0, 200
_SECOND = 2.0
_DOUBT, _DOUBT_WIDTH = -0.1, 0.1
_REJ = 1.0
_UW = 1.0
_TOLERANCE, _MOST_STEPS = 0.01, 30
_LEVEL_SAMPLE, _LEVEL_LEAST = 3000, 20


def fit_default(recipe: Recipe, features: Features, labels: Labels) -> Scorer:
    positives = features.draw(labels == POSITIVE)
    rejected = features.draw(labels == NEGATIVE)
    stand_ins = features.draw(labels == UNLABELLED, max(_STAND_INS, _STAND_INS_PER_POSITIVE * len(positives)))
    rows = np.concatenate([positives, rejected, stand_ins])
    labels = labels[rows]
    design = _Design(features.take(rows), labels == POSITIVE)
    targets = np.where(labels == POSITIVE, 1, -1).astype(np.float32)
    importance = _importance(labels)

    # Stand-ins that a cautious first pass takes for relevant probably are: they must not count against their kind.
    first = design.scores(_solve(design, targets, importance), targets, importance)
    doubt = (labels == UNLABELLED) * (1 + np.tanh((first - _DOUBT) / (2 * _DOUBT_WIDTH))) / 2
    importance = (importance * np.where(labels == POSITIVE, 1, _SECOND * (1 - doubt)) + 1e-9).astype(
        np.float32
    )
    scorer = design.scorer(_solve(design, targets, importance), targets, importance)
    return _level(scorer, recipe, design.features, labels != POSITIVE)


def _importance(labels: Labels) -> Floats:
    """Each record's weight in the loss. The two sides weigh the same, and no record more than a positive can."""
    positives, rejected = (np.count_nonzero(labels == label) for label in (POSITIVE, NEGATIVE))
    side = min(positives, len(labels) - positives)
    weights = np.where(labels == NEGATIVE, 1, _UW) / (rejected + _UW * (len(labels) - positives - rejected))
    # Rejections come from the top of the queue, and are too few to be heard among the stand-ins.
    weights = np.where(labels == NEGATIVE, np.maximum(weights, _REJ / max(side, rejected)), weights)
    weights[labels == POSITIVE] = 1 / positives
    return np.asarray(weights * side * _STRENGTH / np.sqrt(1 + side / _MANY), np.float32)


class _Design:
    """The training records as a linear map from term and landmark weights to scores."""

    def __init__(self, features: Features, positive: NDArray[np.bool_]) -> None:
        self.features = features
        background = features.present & ~positive[:, None]
        # A field that mostly positives have would tell them apart whatever it says.
        had, seen = features.present[positive].mean(axis=0), features.present[~positive].mean(axis=0)
        self._trust = np.sqrt(np.minimum(1, 2 * seen / np.maximum(had, 1e-9))).astype(np.float32)
        self._shares = features.present * self._trust
        self._averaging = (background / np.maximum(background.sum(axis=0), 1)).astype(np.float32)
        centres = np.einsum("rf,rft->ft", self._averaging, features.topics)
        places = Landmarks(centres, centres).place(features, self._shares)
        chosen = features.draw(positive, _LANDMARKS // 2)
        chosen = np.append(chosen, features.draw(~positive, _LANDMARKS - len(chosen)))
        self._landmarks = Landmarks(centres, places[chosen])
        self._closeness = self._landmarks.closeness(places)
        # Nystroem's approximation of the kernel between all records.
        among = self._closeness[chosen].astype(np.float64) + 1e-2 * np.eye(len(chosen))
        self._whitening = (np.sqrt(_TOPIC_WEIGHT) * np.linalg.inv(np.linalg.cholesky(among)).T).astype(
            np.float32
        )
        self._terms = features.matrix.shape[1]

    def forward(self, weights: Floats) -> Floats:
        by_field = (self.features.matrix @ weights[: self._terms]).reshape(self._shares.shape)
        by_field -= (self._averaging * by_field).sum(axis=0)
        by_topic = self._closeness @ (self._whitening @ weights[self._terms :])
        return np.asarray((self._shares * by_field).sum(axis=1) + by_topic)

    def backward(self, errors: Floats) -> Floats:
        by_field = self._shares * errors[:, None]
        by_field -= self._averaging * by_field.sum(axis=0)
        by_landmark = errors @ self._closeness @ self._whitening
        return np.concatenate([self.features.matrix.T @ by_field.ravel(), by_landmark])

    def scores(self, weights: Floats, targets: Floats, importance: Floats) -> Floats:
        scores = self.forward(weights)
        return np.asarray(scores + np.average(targets - scores, weights=importance))

    def scorer(self, weights: Floats, targets: Floats, importance: Floats) -> Scorer:
        terms = weights[: self._terms]
        by_field = (self.features.matrix @ terms).reshape(self._shares.shape)
        return Scorer(
            weights=terms,
            intercept=float(np.average(targets - self.forward(weights), weights=importance)),
            trust=self._trust,
            ordinary=(self._averaging * by_field).sum(axis=0),
            landmarks=self._landmarks,
            landmark_weights=self._whitening @ weights[self._terms :],
            levels=np.tile(np.float32([1, 0]), (len(self._trust), 1)),
        )


def _solve(design: _Design, targets: Floats, importance: Floats) -> Floats:
    """Minimise weighted squared error plus squared weights, with a free intercept, by conjugate gradients."""
    share = importance / importance.sum()

    def pull(errors: Floats) -> Floats:
        return design.backward(importance * (errors - share @ errors))

    residual = pull(targets)
    weights, direction = np.zeros_like(residual), residual.copy()
    size = start = residual @ residual
    for _ in range(_MOST_STEPS):
        if size <= _TOLERANCE**2 * start or size < 1e-12:
            break
        curved = pull(design.forward(direction)) + direction
        step = size / (direction @ curved)
        weights += step * direction
        residual -= step * curved
        size, before = residual @ residual, size
        direction = residual + size / before * direction
    return weights


def _level(scorer: Scorer, recipe: Recipe, features: Features, background: NDArray[np.bool_]) -> Scorer:
    """Less text gives scores nearer the middle. Measure that by hiding each optional field, and undo it."""
    levels = scorer.levels.copy()
    for name, natural in recipe.optional.items():
        field = list(recipe.fields).index(name)
        # Letters and comments have no abstract, and less to offer. Where many more lack one, it was lost.
        lacking = 1 - features.present[background, field].mean()
        lost = np.clip(lacking / natural - 1, 0, 1) if natural else 1
        sample = features.take(features.draw(background & features.present[:, field], _LEVEL_SAMPLE))
        if len(sample.present) < _LEVEL_LEAST or not lost:
            continue
        hidden = replace(sample, present=sample.present & (np.arange(len(levels)) != field))
        (middle, top), (bare_middle, bare_top) = (_middle_and_top(scorer(view)) for view in (sample, hidden))
        gain = np.clip((top - middle) / max(bare_top - bare_middle, 1e-9), 0.5, 4) ** lost
        levels[field] = gain, middle - gain * bare_middle
    return replace(scorer, levels=levels)


def _middle_and_top(scores: NDArray[np.float64]) -> tuple[float, float]:
    return float(np.median(scores)), float(np.sort(scores)[-max(len(scores) // 10, 5) :].mean())
