"""Small tools for sparse matrices whose rows are sets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]


def incidence(lists: pl.Series, columns: Sequence[str]) -> csr_array:
    """A row for each list, with a 1 for each of its values that is among `columns`."""
    cells = lists.to_frame("value").with_row_index().explode("value")
    cells = cells.select("index", pl.col("value").cast(pl.Enum(columns), strict=False).to_physical())
    return from_pairs(*cells.drop_nulls().to_numpy().T, shape=(len(lists), len(columns)))


def from_pairs(rows: Array, columns: Array, *, shape: tuple[int, int]) -> csr_array:
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return flags(csr_array((np.ones(len(rows), np.float32), cells), shape=shape))


def flags(matrix: csr_array) -> csr_array:
    """1 where `matrix` is positive."""
    return csr_array(matrix > 0, dtype=np.float32)


def masked(matrix: csr_array, keep: Array) -> csr_array:
    """`matrix` with only those of its stored cells for which `keep` holds."""
    ends = np.concatenate([[0], np.cumsum(keep)])[matrix.indptr].astype(matrix.indptr.dtype)
    return csr_array((matrix.data[keep], matrix.indices[keep], ends), shape=matrix.shape)


def row_sizes(matrix: csr_array) -> Array:
    return np.asarray(np.diff(matrix.indptr))


def cell_rows(matrix: csr_array) -> Array:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_sizes(matrix))


def row_max(matrix: csr_array, values: Array) -> Array:
    """Each row's highest of `values`, which has one for each stored cell; at least 0."""
    highest = np.zeros(matrix.shape[0])
    np.maximum.at(highest, cell_rows(matrix), values.astype(float))
    return highest


def look_up(matrix: csr_array, rows: Array, columns: Array) -> Array:
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0)
