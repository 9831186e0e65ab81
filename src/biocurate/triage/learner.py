"""The one triage learner: featurise once, fit as often as the labels change."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

from biocurate.formats.reading import table_of
from biocurate.tables import PAPERS

POSITIVE, NEGATIVE, UNLABELLED, HELD_OUT = 1, 0, -1, -2
METHODS = ("default", "document", "record", "asreview")


@dataclass(frozen=True)
class Fit:
    labels: NDArray[np.int8]
    scores: NDArray[np.float64]
    threshold: float
    weights: NDArray[np.float64]


class Learner:
    def __init__(self, records: pl.DataFrame, method: str = "default") -> None:
        papers = table_of(records) is PAPERS
        self.records = records
        self.titles = records["title" if papers else "name"]
        fields = ("title", "abstract") if papers else ("name", "function", "location", "word_counts")
        words = pl.concat_str(fields, separator=" ").str.to_lowercase().str.extract_all(r"\w\w+")
        pairs = records.select(word=words).with_row_index().explode("word").drop_nulls().unique()
        self._names = pairs["word"].unique().sort()
        columns = pairs["word"].rank("dense").to_numpy() - 1
        values = np.log(records.height / np.bincount(columns))[columns] + 1
        rows = pairs["index"].to_numpy()
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        self._matrix = sparse.csr_array((values, (rows, columns)), (records.height, len(self._names)))

    def fit(self, labels: NDArray[np.int8]) -> Fit:
        used = labels != HELD_OUT
        positive = labels[used] == POSITIVE
        root = np.sqrt(np.where(positive, (~positive).sum() / positive.sum(), 1))
        damp = np.sqrt(len(root) / positive.sum())
        weights = lsqr(self._matrix[used] * root[:, None], (2 * positive - 1) * root, damp, iter_lim=15)[0]
        return Fit(labels, self._matrix @ weights, 0.0, weights)

    def describe(self, fit: Fit, rows: NDArray[np.intp]) -> pl.DataFrame:
        known = np.flatnonzero(fit.labels == POSITIVE)
        similar = (self._matrix[rows] @ self._matrix[known].T).toarray()
        nearest = known[similar.argmax(axis=1)]
        best = np.asarray((self._matrix[rows] * fit.weights).argmax(axis=1))
        return pl.DataFrame(
            {
                "id": self.records["id"].gather(rows),
                "score": fit.scores[rows],
                "title": self.titles.gather(rows),
                "reasons": self._names.gather(best),
                "novelty": 1 - similar.max(axis=1),
                "nearest": self.records["id"].gather(nearest),
                "nearest_title": self.titles.gather(nearest),
            }
        )
