"""How new a record is to the database, and which known item it is most like."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from biocurate.triage.strongest import strongest, weighted
from biocurate.triage.topics import Floats

# The search looks at a record's most telling terms, and at the known items that stress each of them most,
# so its cost does not grow with the database.
_TERMS, _ITEMS_PER_TERM, _FINALISTS = 20, 40, 3
# A protein's novelty goes by the first of these that both it and the database have.
_FAMILIES = {
    "signatures": pl.col("interpro"),
    "family_names": pl.col("family").str.to_lowercase().str.extract_all("belongs to the .+?family"),
}


@dataclass(frozen=True)
class Holdings:
    """The known positives."""

    ids: pl.Series
    titles: pl.Series
    subject: sparse.csr_array
    families: Mapping[str, list[str]]  # empty for papers

    def compare(self, records: pl.DataFrame, subject: sparse.csr_array) -> pl.DataFrame:
        """`novelty`, from 0 to 1, and the `nearest` item, if any shares a term, with its title."""
        nearest = self._nearest(_unit(subject))
        novelty = (1 - nearest["likeness"].fill_null(0)).clip(0, 1)
        for name, own in reversed(_FAMILIES.items()):
            if held := self.families.get(name):
                lacking = own.list.eval(~pl.element().is_in(pl.Series(held).implode())).list.mean()
                novelty = records.select(lacking).to_series().fill_null(novelty)
        return pl.DataFrame(
            {
                "novelty": novelty.cast(pl.Float64).round(3),
                "nearest": self.ids.gather(nearest["item"]).fill_null(""),
                "nearest_title": self.titles.gather(nearest["item"]).fill_null(""),
            }
        )

    @cached_property
    def _search(self) -> tuple[sparse.csr_array, sparse.csr_array, Floats]:
        """The items as unit vectors; by term, those that stress it most; and how much the first does."""
        known = _unit(self.subject)
        index = strongest(known.T.tocsr(), _ITEMS_PER_TERM)
        return known, index, index.max(axis=1).toarray()

    def _nearest(self, vectors: sparse.csr_array) -> pl.DataFrame:
        known, index, peaks = self._search
        probes = strongest(weighted(vectors, peaks), _TERMS)
        probes.data /= peaks[probes.indices]
        finalists = strongest(probes @ index, _FINALISTS)
        rows = np.repeat(np.arange(vectors.shape[0]), np.diff(finalists.indptr))
        finalists.data = (vectors[rows] * known[finalists.indices]).sum(axis=1)
        best = strongest(finalists, 1)
        found = pl.DataFrame({"item": best.indices, "likeness": best.data})
        return found.select(
            pl.all().gather(pl.Series(best.indptr[:-1]).set(pl.Series(np.diff(best.indptr) == 0), None))
        )


def families_of(proteins: pl.DataFrame) -> dict[str, list[str]]:
    return {
        name: proteins.select(own.explode().drop_nulls().unique().sort()).to_series().to_list()
        for name, own in _FAMILIES.items()
    }


def _unit(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    data = matrix.data / np.repeat(np.maximum(lengths, 1e-12), np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)
