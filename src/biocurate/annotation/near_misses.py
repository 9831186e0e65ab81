"""Proteins that get no call for a step, yet are too like its known proteins for it to be called absent."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from biocurate.matching import Matcher
from biocurate.rules import Annotation, Clause, Condition, Rule


class NearMisses:
    """Finds the proteins that come close to a clause.

    They meet it but for its score, taxon or exclusions, or have most signatures that its supporters share.
    """

    def __init__(
        self,
        clauses: Mapping[str, Sequence[Clause]],
        broader: Mapping[str, Sequence[str]],
        folds: Collection[str],
    ) -> None:
        loose = {
            label: {needs for each in group if (needs := _needs(each))} for label, group in clauses.items()
        }
        rules = [
            Rule(label, tuple(map(Clause, loose[label])), (Annotation("pathway", label),)) for label in loose
        ]
        self._labels = pl.Series(list(loose), dtype=pl.String)
        self._matcher = Matcher(rules, broader)
        traits = {(label, traits_of(each, folds)) for label, group in clauses.items() for each in group}
        self._traits = pl.DataFrame(
            [(number, label, each) for number, (label, common) in enumerate(traits) for each in common],
            schema={"clause": pl.UInt32, "annotation": pl.String, "signature": pl.String},
            orient="row",
        )

    @property
    def columns(self) -> list[str]:
        return self._matcher.columns

    def find(self, proteins: pl.DataFrame, hidden: Collection[str]) -> pl.DataFrame:
        """`protein` and `annotation`, leaving out the signatures that the scan could not show."""
        hits = self._matcher.match(proteins)
        meeting = pl.DataFrame(
            {"protein": proteins["id"][hits["row"]], "annotation": self._labels[hits["rule"]]}
        )
        visible = self._traits.filter(~pl.col("signature").is_in(list(hidden)))
        resembling = (
            proteins.select(protein="id", signature="interpro")
            .explode("signature")
            .unique()
            .join(visible.with_columns(size=pl.len().over("clause")), on="signature")
            .filter(2 * pl.len().over("protein", "clause") > pl.col("size"))
            .select("protein", "annotation")
        )
        return pl.concat([meeting, resembling]).unique()


def traits_of(clause: Clause, folds: Collection[str]) -> frozenset[str]:
    """The signatures that all its supporters have. `folds` are shared too widely to tell of a relative."""
    required = (
        each.values[0] for each in _needs(clause) if each.field == "signature" and not each.values[1:]
    )
    return frozenset({*required, *(each for each in clause.shared if each not in folds)})


def _needs(clause: Clause) -> tuple[Condition, ...]:
    return tuple(
        each for each in clause.conditions if not each.negated and each.field not in ("taxon", "fragment")
    )
