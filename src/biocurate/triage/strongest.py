"""The few largest entries in each row of a sparse matrix."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def strongest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """The `count` largest positive entries of each row, largest first."""
    positive = np.flatnonzero(matrix.data > 0)
    starts = np.searchsorted(positive, matrix.indptr)
    sizes = np.diff(starts)
    # Row, falling value and place in the row, packed into integers, sort far faster than any argsort.
    place_bits = int(sizes.max(initial=0)).bit_length()
    value_bits = min(31, 64 - place_bits - len(sizes).bit_length())
    falling = (0x7FFFFFFF - matrix.data[positive].astype(np.float32).view(np.uint32)) >> (31 - value_bits)
    firsts = np.repeat(starts[:-1], sizes)
    places = np.arange(len(positive)) - firsts
    packed = np.repeat(np.arange(len(sizes), dtype=np.uint64) << np.uint64(value_bits), sizes) | falling
    packed = (packed << np.uint64(place_bits)) | places.view(np.uint64)
    packed.sort()
    leading = places < count
    chosen = positive[firsts[leading] + (packed[leading] & np.uint64((1 << place_bits) - 1)).view(np.int64)]
    kept = np.append(0, np.cumsum(np.minimum(sizes, count))).astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[chosen], matrix.indices[chosen], kept), matrix.shape)


def weighted(matrix: sparse.csr_array, weights: NDArray[np.float32]) -> sparse.csr_array:
    """Each column times its weight."""
    return sparse.csr_array(
        (matrix.data * weights[matrix.indices], matrix.indices, matrix.indptr), matrix.shape
    )
