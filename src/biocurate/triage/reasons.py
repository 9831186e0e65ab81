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


def reasons(
    featuriser: Featuriser, terms: Mapping[str, Terms], rows: Rows, subject: sparse.csr_array, weights: Floats
) -> pl.Series:
    """Terms joined by "; ", for each of `rows`, whose vectors of subject terms are `subject`."""
    recipe, vocabulary = featuriser.recipe, featuriser.vocabulary
    sources = [
        (terms[column], vocabulary.columns(number, terms[column].keys))
        for number, space in enumerate(recipe.subject)
        for field in space.loudness
        for column in recipe.fields[field]
    ]
    readable = np.zeros(subject.shape[1], bool)
    for source, columns in sources:
        readable[columns[source.telling & (columns >= 0)]] = True
    best = strongest(weighted(subject, weights[: len(readable)] * readable), _REASONS)
    wanted = pl.DataFrame(
        {"place": np.repeat(np.arange(len(rows)), np.diff(best.indptr)), "column": best.indices}
    )
    wanted = wanted.select("place", cell=pl.lit(rows[wanted["place"]]) * len(readable) + pl.col("column"))

    is_wanted = np.zeros(len(readable) + 1, bool)  # the last is for terms without a column
    is_wanted[best.indices] = True
    spelled = []
    for source, columns in sources:
        found = np.flatnonzero((is_wanted[columns] & source.telling)[source.codes])
        codes = source.codes[found]
        cells = pl.DataFrame(
            {"cell": source.records[found].astype(np.int64) * len(readable) + columns[codes], "code": codes}
        )
        cells = cells.filter(pl.col("cell").is_in(wanted["cell"].implode()))
        spelled.append(cells.select("cell", spelling=source.spellings.gather(cells["code"])))
    listed = (
        wanted.join(pl.concat(spelled).unique("cell", keep="first"), on="cell", maintain_order="left")
        .filter(pl.struct("place", pl.col("spelling").str.to_lowercase()).is_first_distinct())
        .group_by("place")
        .agg(pl.col("spelling").str.join("; "))
    )
    return pl.repeat("", len(rows), eager=True).scatter(listed["place"], listed["spelling"])
