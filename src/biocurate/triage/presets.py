"""The triage paper's two classifiers, and ASReview's default as a peer."""

import warnings

import numpy as np

from biocurate.triage.features import Features
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels, Scorer, linear_scorer

_STAND_INS_PER_POSITIVE = 2
_ASREVIEW_C, _ASREVIEW_RATIO = 0.11, 9.8


def fit_preset(method: str, features: Features, labels: Labels) -> Scorer:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.svm import LinearSVC

    if not features.matrix.shape[1]:
        return linear_scorer(np.empty(0, np.float32), 0.0)
    positives = int((labels == POSITIVE).sum())
    stand_ins = len(labels) if method == "asreview" else _STAND_INS_PER_POSITIVE * positives
    most = {POSITIVE: positives, NEGATIVE: len(labels), UNLABELLED: stand_ins}
    rows = np.concatenate([features.draw(labels == label, count) for label, count in most.items()])
    relevant, importance = labels[rows] == POSITIVE, np.ones(len(rows))
    if method == "asreview":
        importance[~relevant] = positives / (_ASREVIEW_RATIO * (len(rows) - positives))
    classifier = {
        "document": LinearSVC(loss="hinge", random_state=0),
        "record": LogisticRegression(solver="liblinear", random_state=0),  # maximum entropy, by another name
        "asreview": LinearSVC(C=_ASREVIEW_C, random_state=0),
    }[method]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        classifier.fit(features.matrix[rows], relevant, importance / importance.mean())
    return linear_scorer(classifier.coef_[0].astype(np.float32), float(classifier.intercept_[0]))
