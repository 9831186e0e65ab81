"""The few largest entries in each row of a sparse matrix."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def strongest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """The `count` largest positive entries of each row, largest first."""
    # Positive floats order as their bits do. With its place packed below it, a maximum says where it is.
    packed = matrix.data.astype(np.float32, copy=False).view(np.int32).astype(np.int64)
    packed <<= 32
    packed |= np.arange(len(packed), dtype=np.int32)
    filled = np.flatnonzero(np.diff(matrix.indptr))
    starts, best = matrix.indptr[filled].astype(np.intp), np.zeros((len(filled), count), np.int64)
    for place in best.T:
        place[:] = np.maximum.reduceat(packed, starts)
        packed[place & 0xFFFFFFFF] &= 0xFFFFFFFF
    found = best >> 32 > 0
    chosen = best[found] & 0xFFFFFFFF
    sizes = np.zeros_like(matrix.indptr)
    sizes[filled + 1] = found.sum(axis=1)
    ends = np.cumsum(sizes, dtype=sizes.dtype)
    return sparse.csr_array((matrix.data[chosen], matrix.indices[chosen], ends), matrix.shape)


def weighted(matrix: sparse.csr_array, weights: NDArray[np.float32]) -> sparse.csr_array:
    """Each column times its weight."""
    data = matrix.data * weights[matrix.indices]
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)
