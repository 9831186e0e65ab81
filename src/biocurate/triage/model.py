"""Everything that scoring and explaining new records takes, apart from the records it was learned on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biocurate.errors import DataError
from biocurate.tables import PAPERS, PROTEINS, Table
from biocurate.triage.features import Features, Featuriser, Rows, read_columns
from biocurate.triage.novelty import Holdings
from biocurate.triage.reasons import reasons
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
        shown, subject = records[rows], self.featuriser.subject(features, rows)
        return pl.DataFrame(
            {
                "id": shown["id"],
                "score": scores[rows].round(_DIGITS),
                "title": titles(shown),
                "reasons": reasons(self.featuriser, terms, rows, subject, self.scorer.weights),
            }
        ).hstack(self.holdings.compare(shown, subject))


def titles(records: pl.DataFrame) -> pl.Series:
    return records["title" if "title" in records.columns else "name"]
