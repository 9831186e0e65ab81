"""A few dozen directions along which a collection varies most: latent semantic analysis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]

_MOST_TERMS = 5000
_SPARE_DIRECTIONS = 10


@dataclass(frozen=True)
class Topics:
    columns: NDArray[np.intp]  # the commonest terms
    loadings: Floats  # term by topic

    def locate(self, matrix: sparse.csr_array) -> Floats:
        return np.asarray(matrix[:, self.columns] @ self.loadings)


def find_topics(sample: sparse.csr_array, count: int) -> Topics:
    """The leading principal components of `sample`, by a randomised singular value decomposition."""
    frequencies = np.bincount(sample.indices, minlength=sample.shape[1])
    too_rare = np.sort(frequencies)[-_MOST_TERMS] if len(frequencies) > _MOST_TERMS else 0
    columns = np.flatnonzero(frequencies > max(too_rare, 1))
    if sample.shape[0] < 2 or not len(columns):
        return Topics(columns[:0], np.empty((0, 0), np.float32))
    common = sample[:, columns]
    basis = np.random.default_rng(0).standard_normal((common.shape[0], count + _SPARE_DIRECTIONS), np.float32)
    for _ in range(2):
        basis = common @ (common.T @ (basis - basis.mean(axis=0)))
        basis = np.linalg.qr(basis - basis.mean(axis=0))[0]
    loadings = common.T @ (basis - basis.mean(axis=0))
    variances, directions = np.linalg.eigh(loadings.T @ loadings)
    kept = np.flatnonzero(variances > max(1e-4 * variances[-1], 1e-6))[-count:]
    return Topics(columns, loadings @ (directions[:, kept] / np.sqrt(variances[kept])))
