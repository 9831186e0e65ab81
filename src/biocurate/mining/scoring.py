"""The chance that a call is right, learned from how ANDs fare on genera that they were not mined from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from biocurate.mining.candidates import Candidates
from biocurate.mining.corpus import Array, Sample, Status, cell_rows, masked

_TARGET_PRECISION = 0.955  # a margin over 0.95, since new genera differ from those held out
_THRESHOLDS = np.linspace(0.7, 0.95, 51)
_ASSUMED_RIGHT = 50  # calls; so that one error in a small training set does not set the threshold
_PENALTY = 4.0
_SHARPNESS = 1.0  # of the soft maximum over a call's ANDs
_BY_CALL = ("sizes", "label", "status", "stops_short", "witnesses", "proteins")


@dataclass(frozen=True)
class Trial:
    """The calls that ANDs make on held-out profiles."""

    features: Array  # by AND; the first column is the prior log odds
    fired: Array  # ANDs, grouped by call
    sizes: Array
    label: Array
    status: Array
    stops_short: Array
    witnesses: Array
    proteins: Array

    @classmethod
    def of(cls, candidates: Candidates, features: Array, held_out: Sample) -> "Trial":
        matches = candidates.matches
        # Vetoes are picked for being wrong, so they say nothing of how often calls are.
        judged = ~np.isin(matches.data - 1, (Status.EXCUSED, Status.VETOED))
        matches = masked(matches, (held_out.proteins > 0)[matches.indices] & judged)
        ands = cell_rows(matches)
        call = candidates.label[ands].astype(np.int64) * matches.shape[1] + matches.indices
        order = np.argsort(call, kind="stable")
        starts = np.flatnonzero(np.diff(call[order], prepend=-1))
        first = order[starts]
        used, fired = np.unique(ands[order], return_inverse=True)
        return cls(
            features[used],
            fired,
            sizes=np.diff(starts, append=len(call)),
            label=candidates.label[ands[first]],
            status=matches.data[first] - 1,
            stops_short=np.logical_and.reduceat(candidates.stops_short[ands[order]], starts),
            witnesses=held_out.witnesses[matches.indices[first]],
            proteins=held_out.proteins[matches.indices[first]],
        )

    @classmethod
    def pooled(cls, trials: Sequence["Trial"]) -> "Trial":
        offsets = np.cumsum([0, *(len(trial.features) for trial in trials[:-1])])
        return cls(
            np.concatenate([trial.features for trial in trials]),
            np.concatenate([trial.fired + offset for trial, offset in zip(trials, offsets, strict=True)]),
            **{name: np.concatenate([getattr(trial, name) for trial in trials]) for name in _BY_CALL},
        )

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    def best(self, by_and: Array) -> Array:
        """For each call, the highest value among its ANDs."""
        return np.maximum.reduceat(by_and[self.fired], self.starts)


@dataclass(frozen=True)
class Scorer:
    weights: Array
    shift: float
    slope: float

    def __call__(self, features: Array) -> Array:
        return np.asarray(expit(self.shift + self.slope * _odds(features, self.weights)))


def fit(trial: Trial) -> Scorer:
    """Logistic regression on a soft maximum of each call's ANDs, then calibration of the hard maximum.

    A general AND is thus judged mostly on the proteins that no safer AND reaches, which is when its score is
    shown. Both steps shrink toward the prior, which is all that a small training set has.
    """
    right, starts, sizes = trial.status == Status.STATED, trial.starts, trial.sizes
    # A call that stops short is wrong or does not count, so it teaches nothing of being right.
    worth = trial.witnesses * ((trial.status != Status.IMPLIED) & ~trial.stops_short)

    def misfit(odds: Array) -> tuple[float, Array]:
        return worth @ (np.logaddexp(0, odds) - right * odds), worth * (expit(odds) - right)

    def by_weights(weights: Array) -> tuple[float, Array]:
        by_and = _odds(trial.features, weights)
        odds = by_and[trial.fired]
        share = np.exp(_SHARPNESS * (odds - trial.best(by_and).repeat(sizes)))
        share /= np.add.reduceat(share, starts).repeat(sizes)
        soft_best = np.add.reduceat(share * odds, starts)
        loss, residuals = misfit(soft_best)
        slopes = residuals.repeat(sizes) * share * (1 + _SHARPNESS * (odds - soft_best.repeat(sizes)))
        return loss, (np.bincount(trial.fired, slopes, len(by_and)) @ trial.features)[1:]

    weights = _minimise(by_weights, trial.features.shape[1] - 1)
    best = trial.best(_odds(trial.features, weights))

    def by_calibration(change: Array) -> tuple[float, Array]:
        loss, residuals = misfit(change[0] + (1 + change[1]) * best)
        return loss, np.array([residuals.sum(), residuals @ best])

    shift, stretch = _minimise(by_calibration, 2)
    return Scorer(weights, shift, 1 + stretch)


def threshold(trial: Trial, scores: Array) -> float:
    """The lowest score at which held-out calls are precise enough. Those that stop short do not count."""
    counted = trial.witnesses * (trial.status != Status.IMPLIED)
    right = trial.witnesses * (trial.status == Status.STATED)
    for least in _THRESHOLDS:
        made = scores >= least
        if right @ made + _ASSUMED_RIGHT >= _TARGET_PRECISION * (counted @ made + _ASSUMED_RIGHT):
            break
    return round(float(least), 3)


def _odds(features: Array, weights: Array) -> Array:
    return np.asarray(features @ np.concatenate([[1], weights]))


def _minimise(loss: Callable[[Array], tuple[float, Array]], size: int) -> Array:
    """The parameters with the least penalised `loss`, which gives its gradient too."""

    def penalised(parameters: Array) -> tuple[float, Array]:
        value, gradient = loss(parameters)
        return value + _PENALTY * parameters @ parameters / 2, gradient + _PENALTY * parameters

    options = {"maxiter": 100, "ftol": 1e-6}
    return np.asarray(minimize(penalised, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x)
