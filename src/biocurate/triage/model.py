"""Everything that scoring and explaining new records takes, apart from the records it was learned on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biocurate.errors import DataError
from biocurate.parallel import map_shards
from biocurate.tables import PAPERS, PROTEINS, Table
from biocurate.triage.features import Features, Featuriser, Rows, batches, read_columns
from biocurate.triage.novelty import Holdings
from biocurate.triage.reasons import Reasons
from biocurate.triage.recipes import Kind, kind_of
from biocurate.triage.scorer import Scorer
from biocurate.triage.terms import Terms

_DIGITS = 5


@dataclass(frozen=True)
class TriageModel:
    """What `triage learn` saves and `triage scan` applies."""

    method: str
    kind: Kind
    featuriser: Featuriser
    scorer: Scorer
    holdings: Holdings
    labelled: pl.DataFrame  # the ids of what was already judged

    @property
    def table(self) -> Table:
        return PAPERS if self.kind == "papers" else PROTEINS

    def apply(self, records: pl.DataFrame) -> pl.DataFrame:
        """Score and describe records, in their order."""
        if records.height and (kind := kind_of(records)) != self.kind:
            raise DataError(f"the model was learned from {self.kind}, but these are {kind}")
        terms = read_columns(records, self.featuriser.recipe)
        features = self.featuriser(terms, records.height)
        return self.describe(records, terms, features, np.arange(records.height), self.scorer(features))

    def describe(
        self,
        records: pl.DataFrame,
        terms: Mapping[str, Terms],
        features: Features,
        rows: Rows,
        scores: NDArray[np.float64],
    ) -> pl.DataFrame:
        reasons = Reasons(self.featuriser, terms, self.scorer.weights)
        shown = (
            records.select("id", "interpro", "family", title="name")
            if self.table is PROTEINS
            else records.select("id", "title")
        )

        def describe_batch(batch: Rows) -> pl.DataFrame:
            part, subject = shown[batch], self.featuriser.subject(features, batch)
            ranked = part.select(
                "id", score=scores[batch].round(_DIGITS), title="title", reasons=reasons(batch, subject)
            )
            return ranked.hstack(self.holdings.compare(part, subject))

        return pl.concat(map_shards(describe_batch, batches(rows)))


def titles(records: pl.DataFrame) -> pl.Series:
    return records["title" if "title" in records.columns else "name"]
