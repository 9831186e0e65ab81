"""How new a record is to the database, and which known item it is most like."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from biocurate.triage.strongest import strongest, weighted

# The search looks at a record's most telling terms, and at the known items that stress each of them most,
# so its cost does not grow with the database.
_TERMS, _ITEMS_PER_TERM, _FINALISTS = 20, 30, 2


@dataclass(frozen=True)
class Holdings:
    """The known positives."""

    ids: pl.Series
    titles: pl.Series
    subject: sparse.csr_array
    families: pl.Series

    def compare(self, records: pl.DataFrame, subject: sparse.csr_array) -> pl.DataFrame:
        """`novelty`, from 0 to 1, and the `nearest` item, if any shares a term, with its title."""
        nearest = _nearest(_unit(subject), _unit(self.subject))
        novelty = (1 - nearest["likeness"]).clip(0, 1)
        if len(self.families):
            lacking = families(records).list.eval(~pl.element().is_in(self.families.implode())).list.mean()
            novelty = lacking.fill_null(novelty)
        return pl.DataFrame(
            {
                "novelty": novelty.cast(pl.Float64).round(3),
                "nearest": self.ids.gather(nearest["item"]).fill_null(""),
                "nearest_title": self.titles.gather(nearest["item"]).fill_null(""),
            }
        )


def families(records: pl.DataFrame) -> pl.Series:
    """Each protein's InterPro entries or, if it has none, its family by name. Papers have neither."""
    if "interpro" not in records.columns:
        return pl.Series([], dtype=pl.List(pl.String))
    named = pl.col("family").str.to_lowercase().str.extract_all(r"belongs to the .+?family")
    return records.select(
        pl.when(pl.col("interpro").list.len() > 0).then("interpro").otherwise(named)
    ).to_series()


def _nearest(vectors: sparse.csr_array, known: sparse.csr_array) -> pl.DataFrame:
    index = strongest(known.T.tocsr(), _ITEMS_PER_TERM)
    peaks = index.max(axis=1).toarray()
    probes = weighted(strongest(weighted(vectors, peaks), _TERMS), 1 / np.maximum(peaks, 1e-12))
    finalists = strongest(probes @ index, _FINALISTS)
    rows = np.repeat(np.arange(vectors.shape[0]), np.diff(finalists.indptr))
    likeness = (vectors[rows] * known[finalists.indices]).sum(axis=1)
    best = (
        pl.DataFrame({"row": rows, "item": finalists.indices, "likeness": likeness})
        .sort("likeness", "item")
        .unique("row", keep="last")
    )
    everyone = pl.DataFrame({"row": np.arange(vectors.shape[0])})
    return everyone.join(best, on="row", how="left", maintain_order="left").with_columns(
        pl.col("likeness").fill_null(0)
    )


def _unit(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    data = matrix.data / np.repeat(np.maximum(lengths, 1e-12), np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)
