"""Measures of a ranking, and intervals for shares."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]

_Z = 1.959964  # intervals are 95%
_DRAWS = 20_000


class Estimate(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


def share(successes: int, trials: int) -> Estimate:
    """A share with Wilson's interval."""
    if not trials:
        return Estimate()
    middle = (successes + _Z**2 / 2) / (trials + _Z**2)
    half = _Z / (trials + _Z**2) * (successes * (trials - successes) / trials + _Z**2 / 4) ** 0.5
    return Estimate(successes / trials, max(middle - half, 0.0), min(middle + half, 1.0))


def f1(right: int, judged: int, recalled: int, known: int) -> Estimate:
    """F1 of a precision and a recall from separate samples; the interval draws from both posteriors."""
    if not judged or not known:
        return Estimate()
    precision, recall = right / judged, recalled / known
    value = 2 * precision * recall / (precision + recall) if right or recalled else 0.0
    random = np.random.default_rng(0)
    p, r = (random.beta(k + 0.5, n - k + 0.5, _DRAWS) for k, n in ((right, judged), (recalled, known)))
    low, high = np.quantile(2 * p * r / (p + r), [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value))


def reading_curve(scores: Numbers, relevant: Flags) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Items read, and relevant ones found, down to each distinct score. Ties are read together."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.append(np.diff(scores[order]) != 0, True))
    return ends + 1, np.cumsum(relevant[order], dtype=np.intp)[ends]


def average_precision(scores: Numbers, relevant: Flags) -> float:
    read, found = reading_curve(scores, relevant)
    return float(np.sum(np.diff(found, prepend=0) * found / read) / found[-1])


def work_saved(read: NDArray[np.intp], found: NDArray[np.intp], total: int, recall: float = 0.95) -> float:
    """The share of `total` items left unread at `recall`, less what reading at random would leave."""
    return float(recall - read[np.argmax(found >= recall * found[-1])] / total)


def average_precision_interval(scores: Numbers, relevant: Flags) -> Estimate:
    """Average precision with the logit interval of Boyd, Eng and Page (2013)."""
    value = average_precision(scores, relevant)
    if value >= 1:
        return Estimate(value, share(int(relevant.sum()), int(relevant.sum())).low, value)
    odds = value / (1 - value) * np.exp(np.array([-_Z, _Z]) / np.sqrt(relevant.sum() * value * (1 - value)))
    return Estimate(value, *(odds / (1 + odds)).tolist())
