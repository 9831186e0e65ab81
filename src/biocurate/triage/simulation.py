"""Replaying a labelled set through the review loop: rank, judge the top, learn, repeat."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biocurate import progress
from biocurate.triage.learner import Learner
from biocurate.triage.scorer import POSITIVE, UNLABELLED, Labels

_GROWTH = 0.05


@dataclass(frozen=True)
class Simulation:
    """`curves` has a row per method and relevant item found; `table` sums each method up."""

    table: pl.DataFrame
    curves: pl.DataFrame


def replay(learner: Learner, labels: Labels, truth: Labels, batch: int | None = None) -> NDArray[np.intp]:
    """The unlabelled rows in the order in which they are read, until the last relevant one is found.

    Without `batch`, it retrains after 10 items at first, and after 5% of those read later on.
    """
    labels = labels.copy()
    order: list[int] = []
    with progress.track("decisions") as advance:
        while (truth[unread := np.flatnonzero(labels == UNLABELLED)] == POSITIVE).any():
            size = batch or max(10, int(_GROWTH * len(order)))
            top = unread[np.argsort(-learner.fit(labels).scores[unread], kind="stable")[:size]]
            labels[top] = truth[top]
            order += top.tolist()
            advance(len(top))
    return np.array(order, np.intp)
