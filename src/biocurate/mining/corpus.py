"""Training examples as sparse matrices, with proteins that say the same thing merged into profiles."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from biocurate.mining.knowledge import Knowledge
from biocurate.mining.sparse import Array, flags, from_pairs, incidence, look_up, row_sizes
from biocurate.vocab.hierarchy import ancestors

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
    """Some of the proteins, by profile."""

    witnesses: Array
    proteins: Array
    genera: csr_array


class Corpus:
    """A profile is a distinct combination of items, labels, EC numbers and phylum.

    A witness is a distinct combination of items and genus: its weight of 1 is shared by its proteins.
    """

    def __init__(self, examples: pl.DataFrame, kind: str, knowledge: Knowledge) -> None:
        rank = knowledge.taxonomy.rank
        self.taxa = [id for id in _distinct(examples["lineage_ids"]) if rank(id) in _BROAD_RANKS]
        rows = (
            examples.with_row_index()
            .with_columns(
                pl.col("items", "labels", "withheld").list.sort(),
                taxa=pl.col("lineage_ids").list.filter(pl.element().is_in(self.taxa)),
            )
            .with_columns(item_set=_number("items"), genus=_number("genus"))
            .with_columns(
                profile=_number("item_set", "labels", "withheld", "vetoed", "ec", "incomplete", "taxa"),
                weight=1 / pl.len().over("item_set", "genus", "incomplete"),
            )
        )
        # By protein.
        self.profile, self.genus, self.weight = (
            rows[name].to_numpy() for name in ("profile", "genus", "weight")
        )

        item_sets = rows.unique("item_set").sort("item_set")["items"]
        self.items = _distinct(item_sets)
        self.item_sets = incidence(item_sets, self.items)

        profiles = rows.unique("profile", keep="first").sort("profile")
        self.size = profiles.height
        self.ids = profiles["id"].to_list()  # one protein of each profile
        self.item_set = profiles["item_set"].to_numpy()
        self.has_item = self.item_sets[self.item_set]
        self.ec_numbers = _distinct(profiles["ec"])
        self.has_ec = incidence(profiles["ec"], self.ec_numbers)
        self.in_taxon = incidence(profiles["taxa"], self.taxa)
        self._index_labels(profiles, kind, knowledge)
        self._index_statuses(profiles, kind)

    def status(self, profiles: Array, labels: Array) -> Array:
        own = look_up(self._status, profiles, labels).astype(np.int8)
        return np.maximum(own, self._otherwise[profiles])

    def sample(self, chosen: Array) -> Sample:
        """The proteins for which `chosen` holds."""
        profile = self.profile[chosen]
        return Sample(
            np.bincount(profile, self.weight[chosen], self.size),
            np.bincount(profile, minlength=self.size),
            from_pairs(profile, self.genus[chosen], shape=(self.size, int(self.genus.max()) + 1)),
        )

    def _index_labels(self, profiles: pl.DataFrame, kind: str, knowledge: Knowledge) -> None:
        stated = _distinct(profiles["labels"])
        self.labels = sorted({*stated, *(up for label in stated for up in ancestors(kind, label)[:-1])})
        # A pathway's first level is left out of its name: too many pathways share it.
        self.names = [knowledge.name(kind, label).split("; ", 1)[-1] for label in self.labels]
        tops = [(label, *ancestors(kind, label))[-1] for label in self.labels]
        self.branch = np.unique(tops, return_inverse=True)[1]
        self.parents = self._matrix(knowledge.ancestors(kind, label) for label in self.labels)
        self.has_parent = np.array([bool(knowledge.ancestors(kind, label)) for label in self.labels], bool)
        self.stated = incidence(profiles["labels"], self.labels)
        self.implied = flags(self.stated + self.stated @ self.parents)

    def _index_statuses(self, profiles: pl.DataFrame, kind: str) -> None:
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
        self._otherwise = np.select(
            [profiles["incomplete"].to_numpy(), row_sizes(self.stated) > 0, row_sizes(self.has_ec) > 0],
            [Status.EXCUSED, Status.OTHER_LABEL, Status.OTHER_ENZYME],
        ).astype(np.int8)

    def _matrix(self, rows: Iterable[Sequence[str]]) -> csr_array:
        return incidence(pl.Series(list(map(list, rows)), dtype=pl.List(pl.String)), self.labels)


def _number(*columns: str) -> pl.Expr:
    """Number the distinct combinations of `columns` in the order in which they first appear."""
    return pl.col("index").min().over(columns).rank("dense") - 1


def _distinct(lists: pl.Series) -> list[str]:
    return lists.explode().drop_nulls().unique().sort().to_list()
