"""The chance that a call is right, learned from how ANDs fare on genera that they were not mined from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from biocurate.mining.candidates import Candidates
from biocurate.mining.corpus import Array, Sample, Status, cell_rows, masked

TARGET_PRECISION = 0.96  # above the 0.95 that is promised, since new genera differ from those held out
_THRESHOLDS = np.linspace(0.7, 0.95, 51)
_ASSUMED_RIGHT = 50  # calls; so that one error in a small training set does not set the threshold
_PENALTY = 4.0
_SHARPNESS = 2.0  # of the soft maximum over a call's ANDs


@dataclass(frozen=True)
class Trial:
    """The calls that ANDs make on held-out profiles."""

    features: Array  # by AND; the first column is the prior log odds
    fired: Array  # ANDs, grouped by call
    sizes: Array  # this and the rest are by call
    label: Array
    status: Array
    witnesses: Array
    proteins: Array

    @classmethod
    def of(cls, candidates: Candidates, features: Array, sample: Sample) -> "Trial":
        matches, (witnesses, proteins, _) = candidates.matches, sample
        # Vetoes are picked for being wrong, so they say nothing of how often calls are.
        judged = ~np.isin(matches.data - 1, (Status.EXCUSED, Status.VETOED))
        held_out = masked(matches, (proteins > 0)[matches.indices] & judged)
        fired = cell_rows(held_out)
        call = candidates.label[fired].astype(np.int64) * matches.shape[1] + held_out.indices
        order = np.argsort(call, kind="stable")
        starts = np.flatnonzero(np.diff(call[order], prepend=-1))
        first, (used, renumbered) = order[starts], np.unique(fired[order], return_inverse=True)
        profile = held_out.indices[first]
        return cls(
            *(features[used], renumbered, np.diff(starts, append=len(call))),
            *(
                candidates.label[fired[first]],
                held_out.data[first] - 1,
                witnesses[profile],
                proteins[profile],
            ),
        )

    @classmethod
    def pooled(cls, trials: Sequence["Trial"]) -> "Trial":
        offsets = np.cumsum([0, *(len(trial.features) for trial in trials)])
        columns = {name: np.concatenate([vars(trial)[name] for trial in trials]) for name in vars(trials[0])}
        fired = np.concatenate([trial.fired + offset for trial, offset in zip(trials, offsets, strict=False)])
        return cls(**columns | {"fired": fired})

    @property
    def starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    def scores(self, weights: Array) -> Array:
        """Each call's score, which is that of its best AND."""
        return np.maximum.reduceat(score(self.features, weights)[self.fired], self.starts)


def score(features: Array, weights: Array) -> Array:
    return np.asarray(expit(features @ weights))


def fit(trial: Trial) -> Array:
    """Logistic regression for the best AND of each call, shrunk toward the prior.

    A general AND is thus scored on the proteins that no safer AND reaches, which is when its score is shown.
    """
    prior = np.eye(trial.features.shape[1])[0]
    if not len(trial.fired):
        return prior
    right, starts, sizes = trial.status == Status.STATED, trial.starts, trial.sizes

    worth = trial.witnesses * (trial.status != Status.IMPLIED)

    def loss(weights: Array) -> tuple[float, Array]:
        odds = (trial.features @ weights)[trial.fired]
        share = np.exp(_SHARPNESS * (odds - np.maximum.reduceat(odds, starts).repeat(sizes)))
        share /= np.add.reduceat(share, starts).repeat(sizes)
        best = np.add.reduceat(share * odds, starts)
        residuals = (worth * (expit(best) - right)).repeat(sizes)
        slopes = residuals * share * (1 + _SHARPNESS * (odds - best.repeat(sizes)))
        gradient = np.bincount(trial.fired, slopes, len(trial.features)) @ trial.features
        change = weights - prior
        misfit = worth @ (np.logaddexp(0, best) - right * best)
        return misfit + _PENALTY * change @ change / 2, gradient + _PENALTY * change

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x)


def threshold(trial: Trial, scores: Array) -> float:
    """The lowest score at which held-out calls are precise enough; those that stop short count neither way."""
    counted = trial.witnesses * (trial.status != Status.IMPLIED)
    right = trial.witnesses * (trial.status == Status.STATED)
    for least in _THRESHOLDS:
        made = scores >= least
        if right @ made + _ASSUMED_RIGHT >= TARGET_PRECISION * (counted @ made + _ASSUMED_RIGHT):
            break
    return round(float(least), 3)
