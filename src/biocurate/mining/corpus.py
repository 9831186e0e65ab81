"""Training examples as sparse matrices, with proteins that say the same thing merged into profiles."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from biocurate.mining.knowledge import Knowledge
from biocurate.vocab.hierarchy import ancestors

Array = NDArray[Any]
NO_TAXON = -1
# A narrower taxon would mostly hide counter-examples by accident.
_BROAD_RANKS = ("superkingdom", "domain", "phylum")


class Status(IntEnum):
    """How a profile stands to one label. Where several apply, the highest holds."""

    BLANK = 0  # nothing is known of the protein
    OTHER_ENZYME = 1  # it has an EC number, and no label
    OTHER_LABEL = 2
    VAGUER = 3  # it has a parent of the label
    EXCUSED = 4  # a fragment, or the label was withheld for its evidence
    IMPLIED = 5  # it has a child of the label
    STATED = 6
    VETOED = 7


class Sample(NamedTuple):
    """Some of the genera, by profile."""

    witnesses: Array
    proteins: Array
    genera: csr_array


class Corpus:
    """A profile is a distinct combination of items, labels, EC numbers and phylum.

    A witness is a distinct combination of items and genus: its weight of 1 is shared by its proteins.
    """

    def __init__(self, examples: pl.DataFrame, kind: str, knowledge: Knowledge) -> None:
        items, labels, withheld = (pl.col(name).list.sort() for name in ("items", "labels", "withheld"))
        taxa = [
            id for id in _distinct(examples["lineage_ids"]) if knowledge.taxonomy.rank(id) in _BROAD_RANKS
        ]
        clades = pl.col("lineage_ids").list.filter(pl.element().is_in(taxa))
        rows = examples.with_row_index().with_columns(items, labels, withheld, clades=clades)
        rows = rows.with_columns(item_set=_number("items"), genus=_number("genus"))
        rows = rows.with_columns(
            profile=_number("item_set", "labels", "withheld", "vetoed", "ec", "incomplete", "clades"),
            weight=1 / pl.len().over("item_set", "genus", "incomplete"),
        )
        profiles = rows.unique("profile", keep="first").sort("profile")
        self.size = profiles.height
        self.ids = profiles["id"].to_list()  # one protein of each profile
        self._profile, self._genus, self._weight = (
            rows[name].to_numpy() for name in ("profile", "genus", "weight")
        )
        self.genus_sizes = np.bincount(self._genus, self._weight)
        self._in_genus = from_pairs(self._profile, self._genus, shape=(self.size, len(self.genus_sizes)))

        item_sets = rows.unique("item_set").sort("item_set")["items"]
        self.items = _distinct(item_sets)
        self.item_sets = incidence(item_sets, self.items)
        self.item_set = profiles["item_set"].to_numpy()
        self.has_item = self.item_sets[self.item_set]
        self.ec_numbers = _distinct(profiles["ec"])
        self.has_ec = incidence(profiles["ec"], self.ec_numbers)
        self.taxa = taxa
        self.in_taxon = incidence(profiles["clades"], self.taxa)

        stated = _distinct(profiles["labels"])
        # A top level that no protein is given, such as "Cofactor biosynthesis", says too little to call.
        self.labels = sorted({*stated, *(up for label in stated for up in ancestors(kind, label)[:-1])})
        self.names = [knowledge.name(kind, label).split("; ", 1)[-1] for label in self.labels]
        tops = [(label, *ancestors(kind, label))[-1] for label in self.labels]
        self.branch = np.unique(tops, return_inverse=True)[1]
        self.parents = self._matrix(knowledge.ancestors(kind, label) for label in self.labels)
        self.has_parent = np.array([bool(knowledge.ancestors(kind, label)) for label in self.labels], bool)
        self.stated = incidence(profiles["labels"], self.labels)
        self.implied = flags(self.stated + self.stated @ self.parents)

        spelled_parents = self._matrix(ancestors(kind, label) for label in self.labels)
        excused, vetoed = (incidence(profiles[name], self.labels) for name in ("withheld", "vetoed"))
        self._status = self.stated * Status.STATED
        for status, holders in (
            (Status.VAGUER, self.stated @ spelled_parents.T),
            (Status.EXCUSED, excused + excused @ self.parents),
            (Status.IMPLIED, self.implied),
            (Status.VETOED, vetoed + vetoed @ self.parents.T),
        ):
            self._status = self._status.maximum(flags(holders) * status)
        self.incomplete = profiles["incomplete"].to_numpy()
        self._otherwise = np.select(
            [self.incomplete, row_sizes(self.stated) > 0, row_sizes(self.has_ec) > 0],
            [Status.EXCUSED, Status.OTHER_LABEL, Status.OTHER_ENZYME],
        ).astype(np.int8)

    def status(self, profiles: Array, labels: Array) -> Array:
        return np.maximum(look_up(self._status, profiles, labels).astype(np.int8), self._otherwise[profiles])

    def sample(self, genera: Array) -> Sample:
        """The proteins of the genera for which `genera` holds."""
        chosen = genera[self._genus]
        return Sample(
            np.bincount(self._profile[chosen], self._weight[chosen], self.size),
            np.bincount(self._profile[chosen], minlength=self.size),
            masked(self._in_genus, genera[self._in_genus.indices]),
        )

    def _matrix(self, rows: Iterable[Sequence[str]]) -> csr_array:
        return incidence(pl.Series(list(map(list, rows)), dtype=pl.List(pl.String)), self.labels)


def incidence(lists: pl.Series, columns: Sequence[str]) -> csr_array:
    """A row for each list, with a 1 for each of its values that is among `columns`."""
    cells = lists.to_frame("value").with_row_index().explode("value")
    cells = cells.select("index", pl.col("value").cast(pl.Enum(columns), strict=False).to_physical())
    return from_pairs(*cells.drop_nulls().to_numpy().T, shape=(len(lists), len(columns)))


def from_pairs(rows: Array, columns: Array, *, shape: tuple[int, int]) -> csr_array:
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return flags(csr_array((np.ones(len(rows), np.float32), cells), shape=shape))


def flags(matrix: csr_array) -> csr_array:
    """1 where `matrix` is positive."""
    return csr_array(matrix > 0, dtype=np.float32)


def masked(matrix: csr_array, keep: Array) -> csr_array:
    """`matrix` with only those of its stored cells for which `keep` holds."""
    ends = np.concatenate([[0], np.cumsum(keep)])[matrix.indptr].astype(matrix.indptr.dtype)
    return csr_array((matrix.data[keep], matrix.indices[keep], ends), shape=matrix.shape)


def row_sizes(matrix: csr_array) -> Array:
    return np.diff(matrix.indptr)


def cell_rows(matrix: csr_array) -> Array:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), row_sizes(matrix))


def row_max(matrix: csr_array, values: Array) -> Array:
    """Each row's highest of `values`, which has one for each stored cell; at least 0."""
    highest = np.zeros(matrix.shape[0])
    np.maximum.at(highest, cell_rows(matrix), values.astype(float))
    return highest


def look_up(matrix: csr_array, rows: Array, columns: Array) -> Array:
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0)


def _number(*columns: str) -> pl.Expr:
    """Number the distinct combinations of `columns` in the order in which they first appear."""
    return pl.col("index").min().over(columns).rank("dense") - 1


def _distinct(lists: pl.Series) -> list[str]:
    return lists.explode().drop_nulls().unique().sort().to_list()
