"""A fitted classifier as plain arrays, and the scores that it gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from biocurate.triage.features import Features, batches
from biocurate.triage.topics import Floats

POSITIVE, NEGATIVE, UNLABELLED, HELD_OUT = 1, 0, -1, -2
Labels = NDArray[np.int8]

_SHARPNESS = 3.0


@dataclass(frozen=True)
class Landmarks:
    """Training records in topic space. Closeness to them lets a score depend on combinations of topics."""

    centres: Floats  # field by topic: where the ordinary record lies
    places: Floats  # landmark by topic

    def closeness(self, places: Floats) -> Floats:
        closeness: Floats = (_SHARPNESS * places) @ self.places.T
        closeness -= _SHARPNESS
        return np.exp(closeness, out=closeness)


@dataclass(frozen=True)
class Scorer:
    """A field adds what it weighs above that field of an ordinary record, so a missing one adds 0."""

    weights: Floats  # by term
    intercept: float
    trust: Floats  # by field
    ordinary: Floats  # by field
    landmarks: Landmarks
    landmark_weights: Floats
    levels: Floats  # by field: scores, and what to add to each, for a record that lacks it

    def __call__(self, features: Features) -> NDArray[np.float64]:
        shares = features.present * self.trust
        by_field = (features.matrix @ self.weights).reshape(shares.shape) - self.ordinary
        scores = (shares * by_field).sum(axis=1, dtype=np.float64) + self.intercept
        if len(self.landmark_weights):
            places = place(features, shares, self.landmarks.centres)
            for batch in batches(np.arange(len(scores))):
                scores[batch] += self.landmarks.closeness(places[batch]) @ self.landmark_weights
        for present, (steps, rises) in zip(features.present.T, self.levels, strict=True):
            scores = scores + ~present * np.interp(scores, steps, rises)
        return np.asarray(scores)


def place(features: Features, shares: Floats, centres: Floats) -> Floats:
    """Each record's direction in topic space, seen from the ordinary record."""
    places = np.einsum("rf,rft->rt", shares, features.topics) - shares @ centres
    return np.asarray(places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-6))


def linear_scorer(weights: Floats, intercept: float) -> Scorer:
    """For a method that reads a record as one field and has no topics."""
    one, nothing = np.ones(1, np.float32), np.empty((0, 0), np.float32)
    levels = np.zeros((1, 2, 1), np.float32)
    return Scorer(weights, intercept, one, 0 * one, Landmarks(nothing, nothing), one[:0], levels)
