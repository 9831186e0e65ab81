"""The terms that raise a record's score most, spelled as that record spells them."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from biocurate.triage.features import Featuriser, Rows
from biocurate.triage.strongest import strongest, weighted
from biocurate.triage.terms import Terms
from biocurate.triage.topics import Floats

_REASONS = 6


class Reasons:
    def __init__(self, featuriser: Featuriser, terms: Mapping[str, Terms], weights: Floats) -> None:
        recipe, vocabulary = featuriser.recipe, featuriser.vocabulary
        self._sources = [
            (terms[name], np.where(terms[name].telling, vocabulary.columns(number, terms[name].keys), -1))
            for number, space in enumerate(recipe.subject)
            for field in space.loudness
            for name in recipe.fields[field]
        ]
        self._weights = np.zeros(vocabulary.width(len(recipe.subject)), np.float32)
        for _, columns in self._sources:
            self._weights[columns[columns >= 0]] = weights[columns[columns >= 0]]

    def __call__(self, rows: Rows, subject: sparse.csr_array) -> pl.Series:
        """Terms joined by "; ", for each of `rows`, whose vectors of subject terms are `subject`."""
        best = strongest(weighted(subject, self._weights), _REASONS)
        places = np.repeat(np.arange(len(rows)), np.diff(best.indptr))
        wanted = pl.DataFrame({"place": places, "column": best.indices.astype(np.intp)})
        is_wanted = np.zeros(len(self._weights) + 1, bool)  # the last is for terms without a column
        is_wanted[best.indices] = True
        spelled = []
        for source, columns in self._sources:
            places, codes = source.of(rows)
            found = np.flatnonzero(is_wanted.take(columns.take(codes)))
            uses = pl.DataFrame(
                {"place": places[found], "column": columns[codes[found]], "code": codes[found]}
            )
            uses = uses.join(wanted, on=wanted.columns, how="semi", maintain_order="left")
            spelled.append(
                uses.with_columns(code=source.spellings.gather(uses["code"])).rename({"code": "spelling"})
            )
        listed = (
            wanted.join(pl.concat(spelled), on=wanted.columns, maintain_order="left_right")
            .unique(wanted.columns, keep="first", maintain_order=True)
            # A word can also be a keyword.
            .unique(["place", pl.col("spelling").str.to_lowercase()], keep="first", maintain_order=True)
            .group_by("place")
            .agg(pl.col("spelling").str.join("; "))
        )
        return pl.repeat("", len(rows), eager=True).scatter(listed["place"], listed["spelling"])
