"""The chance that a call is right, learned from how ANDs fare on genera that they were not mined from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from biocurate.mining.candidates import SUPPORTING, Candidates
from biocurate.mining.corpus import Sample, Status
from biocurate.mining.sparse import Array, cell_rows, masked

_PRECISION = 0.96  # a margin over 0.95, since new genera differ from those held out
_PRECISION_IF_SHORT = 0.98  # a call that stops short says less, so it may risk less
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 0.7, 0.95
_ASSUMED_RIGHT = 50  # calls; so that one error in a small training set does not set the threshold
_PENALTY = 4.0
_ENOUGH_CALLS = 50_000  # to fit some forty weights
_BY_CALL = ("sizes", "label", "status", "witnesses", "proteins")


@dataclass(frozen=True)
class Trial:
    """The calls that ANDs make on held-out profiles."""

    features: Array  # by AND; the first column is the prior log odds
    stops_short: Array
    fired: Array  # ANDs, grouped by call
    sizes: Array  # this and the rest are by call
    label: Array
    status: Array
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
            candidates.stops_short[used],
            fired,
            sizes=np.diff(starts, append=len(call)),
            label=candidates.label[ands[first]],
            status=matches.data[first] - 1,
            witnesses=held_out.witnesses[matches.indices[first]],
            proteins=held_out.proteins[matches.indices[first]],
        )

    @classmethod
    def pooled(cls, trials: Sequence["Trial"]) -> "Trial":
        offsets = np.cumsum([0, *(len(trial.features) for trial in trials[:-1])])
        return cls(
            np.concatenate([trial.features for trial in trials]),
            np.concatenate([trial.stops_short for trial in trials]),
            np.concatenate([trial.fired + offset for trial, offset in zip(trials, offsets, strict=True)]),
            **{name: np.concatenate([getattr(trial, name) for trial in trials]) for name in _BY_CALL},
        )

    def thinned(self, step: int) -> "Trial":
        """Every `step`th call."""
        kept = np.arange(len(self.sizes)) % step == 0
        used, fired = np.unique(self.fired[kept.repeat(self.sizes)], return_inverse=True)
        by_call = {name: getattr(self, name)[kept] for name in _BY_CALL}
        return Trial(self.features[used], self.stops_short[used], fired, **by_call)

    @cached_property
    def starts(self) -> Array:
        return np.asarray(np.cumsum(self.sizes) - self.sizes)

    def best(self, by_and: Array) -> Array:
        """For each call, the highest value among its ANDs."""
        return np.maximum.reduceat(by_and[self.fired], self.starts)


@dataclass(frozen=True)
class Scorer:
    weights: Array
    shift: float
    slope: float
    least_if_short: float

    def __call__(self, features: Array, stops_short: Array) -> Array:
        scores = expit(self.shift + self.slope * _odds(features, self.weights))
        return np.where(stops_short & (scores < self.least_if_short), 0.0, scores)


def fit_scorer(trial: Trial) -> Scorer:
    """Logistic regression on a soft maximum of each call's ANDs, then calibration of the hard maximum.

    A general AND is thus judged mostly on the proteins that no safer AND reaches, which is when its score is
    shown. Both steps shrink toward the prior, which is all that a small training set has.
    """
    trial = trial.thinned(max(1, len(trial.sizes) // _ENOUGH_CALLS))
    right, starts, sizes = trial.status == Status.STATED, trial.starts, trial.sizes
    # A call that stops short is wrong or does not count, so it teaches nothing of being right.
    short = ~trial.best(~trial.stops_short)
    worth = trial.witnesses * ((trial.status != Status.IMPLIED) & ~short)

    def misfit(odds: Array) -> tuple[float, Array]:
        return worth @ (np.logaddexp(0, odds) - right * odds), worth * (expit(odds) - right)

    def loss_of_weights(weights: Array) -> tuple[float, Array]:
        by_and = _odds(trial.features, weights)
        odds = by_and[trial.fired]
        share = np.exp(odds - trial.best(by_and).repeat(sizes))
        share /= np.add.reduceat(share, starts).repeat(sizes)
        soft_best = np.add.reduceat(share * odds, starts)
        loss, residuals = misfit(soft_best)
        slopes = residuals.repeat(sizes) * share * (1 + odds - soft_best.repeat(sizes))
        return loss, (np.bincount(trial.fired, slopes, len(by_and)) @ trial.features)[1:]

    weights = _minimise(loss_of_weights, trial.features.shape[1] - 1)
    best = trial.best(_odds(trial.features, weights))

    def loss_of_calibration(change: Array) -> tuple[float, Array]:
        loss, residuals = misfit(change[0] + (1 + change[1]) * best)
        return loss, np.array([residuals.sum(), residuals @ best])

    shift, stretch = _minimise(loss_of_calibration, 2)
    scores, true = expit(shift + (1 + stretch) * best), np.isin(trial.status, SUPPORTING)
    least_if_short = _lowest_precise(
        scores, true, trial.witnesses * short, _PRECISION_IF_SHORT, otherwise=1.0
    )
    return Scorer(weights, shift, 1 + stretch, least_if_short)


def choose_threshold(trial: Trial, scores: Array) -> float:
    """The lowest score at which held-out calls are precise enough. Stopping short is no error."""
    counted = trial.witnesses * (trial.status != Status.IMPLIED)
    return _lowest_precise(
        scores, trial.status == Status.STATED, counted, _PRECISION, otherwise=_HIGHEST_THRESHOLD
    )


def _lowest_precise(scores: Array, right: Array, weights: Array, precision: float, otherwise: float) -> float:
    for least in np.arange(_LOWEST_THRESHOLD, otherwise, 0.005).round(3):
        made = weights * (scores >= least)
        if made @ right + _ASSUMED_RIGHT >= precision * (made.sum() + _ASSUMED_RIGHT):
            return float(least)
    return otherwise


def _odds(features: Array, weights: Array) -> Array:
    return np.asarray(features @ np.concatenate([[1], weights]))


def _minimise(loss: Callable[[Array], tuple[float, Array]], size: int) -> Array:
    """The parameters with the least penalised `loss`, which gives its gradient too."""

    def penalised(parameters: Array) -> tuple[float, Array]:
        value, gradient = loss(parameters)
        return value + _PENALTY * float(parameters @ parameters) / 2, gradient + _PENALTY * parameters

    options = {"maxiter": 100, "ftol": 1e-6}
    return np.asarray(minimize(penalised, np.zeros(size), jac=True, method="L-BFGS-B", options=options).x)
