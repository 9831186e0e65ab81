"""Where in the tree of life each protein's organism stands, and whether a model is made for it."""

from collections.abc import Collection, Iterable

import polars as pl

from biocurate.errors import DataError
from biocurate.rules import Rule
from biocurate.vocab.taxonomy import REALMS, Taxonomy


class Placer:
    """A protein's own organism comes first, then its genome's row in `samples`, then `taxon`."""

    COLUMNS = ("source", "taxon_id", "organism", "lineage", "lineage_ids")

    def __init__(
        self, taxonomy: Taxonomy, domains: Collection[str], taxon: str | int | None, samples: pl.DataFrame
    ) -> None:
        self._taxonomy = taxonomy
        known = [name for name, ids in REALMS.items() if not domains or set(ids) & set(domains)]
        self._foreign = [id for name, ids in REALMS.items() if name not in known for id in ids]
        self.taxon = None if taxon is None else taxonomy.resolve(str(taxon))
        if self.taxon and set(taxonomy.lineage(self.taxon)) & set(self._foreign):
            raise DataError(
                f"the model was learned from {' and '.join(known)}, and {taxonomy.name(self.taxon)} "
                f"(taxon {self.taxon}) is not one; learn a model for it with: biocurate rules learn"
            )
        self.taxa: dict[str, str] = {}
        self._faults: dict[str, str] = {}  # a row that cannot be placed matters only if its genome is read
        for (text,), genomes in samples.drop_nulls("taxon").group_by("taxon", maintain_order=True):
            try:
                self.taxa |= dict.fromkeys(genomes["source"], taxonomy.resolve(str(text)))
            except DataError as error:
                self._faults |= dict.fromkeys(genomes["source"], str(error))
        self._given = pl.DataFrame(
            [(source, list(taxonomy.lineage(id))) for source, id in self.taxa.items()],
            schema={"source": pl.String, "given": pl.List(pl.String)},
            orient="row",
        )
        self._default = list(taxonomy.lineage(self.taxon)) if self.taxon else []

    def place(self, proteins: pl.DataFrame) -> pl.DataFrame:
        """Complete `lineage_ids`, and mark two kinds of protein.

        `foreign` ones are from organisms that the model is not made for; `overruled` ones name an organism
        outside the taxon that was given for them.
        """
        for source in sorted(self._faults.keys() & set(proteins["source"].unique())):
            raise DataError(f"{source} in the sample sheet: {self._faults[source]}")
        own = pl.col("lineage_ids")
        given = pl.col("given").fill_null(pl.lit(self._default, dtype=pl.List(pl.String)))
        apart = ~own.list.contains(given.list.last()) & ~given.list.contains(own.list.last())
        return (
            self._taxonomy.place(proteins)
            .join(self._given, on="source", how="left", maintain_order="left")
            .with_columns(
                lineage_ids=pl.when(own.list.len() > 0).then(own).otherwise(given),
                overruled=(own.list.len() > 0) & (given.list.len() > 0) & apart,
            )
            .with_columns(foreign=pl.any_horizontal(own.is_null(), *map(own.list.contains, self._foreign)))
            .drop("given")
        )

    def ancestors_of_negated(self, rules: Iterable[Rule]) -> dict[str, tuple[str, ...]]:
        """What the matcher needs in order to tell "not in this taxon" from "not placed that deep"."""
        conditions = {
            condition for rule in rules for clause in rule.clauses for condition in clause.conditions
        }
        negated = {id for each in conditions if each.field == "taxon" and each.negated for id in each.values}
        return {id: tuple(self._taxonomy.lineage(id)) for id in sorted(negated)}
