"""What learning knows beyond its examples: the taxonomy, InterPro's entries and the labels' hierarchies."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import polars as pl

from biocurate.rules import Rule
from biocurate.vocab.hierarchy import ancestors
from biocurate.vocab.store import Vocabularies
from biocurate.vocab.terms import Terms

SHIPPED_FUNCTIONS = Path(__file__).parents[1] / "data" / "interpro_functions.parquet"


class Knowledge:
    def __init__(self, vocabularies: Vocabularies) -> None:
        self._vocabularies = vocabularies
        self.taxonomy = vocabularies.taxonomy

    @cached_property
    def interpro(self) -> pl.DataFrame:
        """Each entry's `id`, `type`, `name` and `parent`; the `ec` numbers and `processes` that it marks."""
        return self._vocabularies.interpro.join(pl.read_parquet(SHIPPED_FUNCTIONS), on="id", how="left")

    def terms(self, kind: str) -> Terms | None:
        """The vocabulary of a kind of annotation whose spelling does not show its hierarchy."""
        if kind == "go":
            return self._vocabularies.go
        return self._vocabularies.keywords if kind == "keyword" else None

    def ancestors(self, kind: str, label: str) -> tuple[str, ...]:
        terms = self.terms(kind)
        return terms.ancestors(label) if terms else ancestors(kind, label)

    def name(self, kind: str, label: str) -> str:
        return self._vocabularies.go.name(label) if kind == "go" else label

    def broader(self, rules: Iterable[Rule]) -> dict[str, tuple[str, ...]]:
        """The ancestors that a model must carry, so that it never calls a term beside its parent."""
        called = {each for rule in rules for each in rule.annotations if self.terms(each.kind)}
        return {
            value: above
            for kind, value in sorted(called)
            if (above := tuple(up for up in self.ancestors(kind, value) if (kind, up) in called))
        }

    def names(self, rules: Iterable[Rule]) -> dict[str, str]:
        """Readable names for the ids in `rules`."""
        names: dict[str, str] = {}
        signatures: set[str] = set()
        for rule in rules:
            names |= {value: self.name(kind, value) for kind, value in rule.annotations if kind == "go"}
            for clause in rule.clauses:
                signatures.update(clause.shared)
                for field, values, _ in clause.conditions:
                    if field == "taxon":
                        names |= {id: self.taxonomy.name(id) for id in values}
                    else:
                        signatures.update(values)
        entries = self._vocabularies.interpro.filter(pl.col("id").is_in(list(signatures)))
        return dict(sorted([*names.items(), *entries.select("id", "name").iter_rows()]))
