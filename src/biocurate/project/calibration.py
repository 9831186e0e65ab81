"""Turn scores that only order a list into chances, once a curator has made enough decisions."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from biocurate.triage.learner import POSITIVE, UNLABELLED, Fit, Learner

MIN_DECISIONS, MIN_OF_EACH = 40, 10
_FOLDS = 3


def calibrate(learner: Learner, fit: Fit, judged: NDArray[np.bool_]) -> NDArray[np.float64] | None:
    """Each row's chance of being relevant, or None if the `judged` rows cannot tell yet.

    Each judged row is scored again as though it were still in the queue, by a model that does not know its
    label. A logistic curve through those scores and the decisions gives the chances (Platt's method).
    """
    rows = np.flatnonzero(judged)
    relevant = fit.labels[rows] == POSITIVE
    hits, misses = relevant.sum(), (~relevant).sum()
    if len(rows) < MIN_DECISIONS or min(hits, misses) < MIN_OF_EACH:
        return None
    scores = fit.scores.copy()
    by_label = rows[np.argsort(relevant, kind="stable")]
    for fold in range(_FOLDS):
        hidden, labels = by_label[fold::_FOLDS], fit.labels.copy()
        labels[hidden] = UNLABELLED
        scores[hidden] = learner.fit(labels).scores[hidden]
    scores = (scores - scores[rows].mean()) / (scores[rows].std() or 1)
    targets = np.where(relevant, (hits + 1) / (hits + 2), 1 / (misses + 2))

    def loss(line: NDArray[np.float64]) -> float:
        logits = line[0] * scores[rows] + line[1]
        return float((np.logaddexp(0, logits) - targets * logits).sum())

    slope, intercept = minimize(loss, np.zeros(2)).x
    chances: NDArray[np.float64] = expit(slope * scores + intercept)
    return chances if slope > 0 else None
