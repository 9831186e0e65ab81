"""The ARBA paper's method: association rules, of which SkyRule keeps the best that share no condition.

SkyRule takes the rule nearest to the ideal, drops all that share a condition with it, and repeats. A
best-first search meets the winners in that order, so the millions of rules that lose are never listed.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biocurate import progress
from biocurate.mining.settings import Settings
from biocurate.mining.statistics import EXAMPLES, Counts, distance
from biocurate.rules import Clause, Condition

Bits = NDArray[np.uint64]  # a set of rows, 64 to a word
_TAXON = "taxon:"


def mine_arba(examples: pl.DataFrame, settings: Settings) -> dict[str, list[Clause]]:
    """Each label's winning ANDs. As in the paper, only proteins that have a label take part."""
    table = _Transactions(examples, settings)
    found = {}
    with progress.track("annotations", len(table.frequent)) as advance:
        for label in table.frequent:
            found[label] = list(_Search(table, label, settings).winners())
            advance(1)
    return found


class _Transactions:
    """For each item and label, the rows that have it. Items are numbered in the order of their ids."""

    def __init__(self, examples: pl.DataFrame, settings: Settings) -> None:
        rows = examples.filter(pl.col("labels").list.len() + pl.col("vetoed").list.len() > 0)
        # Like rows lie together, so that those of a rule fill few words.
        rows = rows.sort(pl.col("labels").list.first(), maintain_order=True).with_row_index("row")
        self.ids: list[str] = rows["id"].to_list()
        self.least_right = max(1, math.ceil(settings.min_support * settings.min_confidence - 1e-9))

        labels, vetoes, signatures, taxa = (
            rows.select("row", value=column).explode("value").drop_nulls()
            for column in ("labels", "vetoed", "items", "lineage_ids")
        )
        items = pl.concat([signatures, taxa.with_columns(value=_TAXON + pl.col("value"))])
        self.items, self.labels = (_frequent(each, self.least_right) for each in (items, labels))
        item_rows, label_rows = _numbered(items, self.items), _numbered(labels, self.labels)
        together = label_rows.join(item_rows, on="row").group_by("value", "value_right").len()
        by_label = together.filter(pl.col("len") >= self.least_right).group_by("value").agg("value_right")
        self.frequent = {self.labels[label]: each for label, each in sorted(by_label.rows())}

        self.having = self._bits(item_rows, len(self.items))
        self.labelled = dict(zip(self.labels, self._bits(label_rows, len(self.labels)), strict=True))
        vetoed = self._bits(_numbered(vetoes, self.labels), len(self.labels))
        self.vetoed = dict(zip(self.labels, vetoed, strict=True))
        self.proteins = self._bits(labels.with_columns(value=0), 1)[0]

    def _bits(self, pairs: pl.DataFrame, values: int) -> Bits:
        words = len(self.ids) // 64 + 1
        row, value = (pairs[name].cast(pl.UInt64).to_numpy() for name in ("row", "value"))
        bits = np.zeros(values * words, np.uint64)
        np.bitwise_or.at(bits, value * words + row // 64, 1 << row % 64)
        return bits.reshape(values, words)


class _Entry(NamedTuple):
    """A rule; or, with `further` items, its longer rules, ranked as the best of them could be."""

    distance: float
    size: int  # ties go to the fewest conditions, then to the first sorted ids
    items: tuple[int, ...]
    counts: Counts
    further: Sequence[int] = ()


class _Search:
    def __init__(self, table: _Transactions, label: str, settings: Settings) -> None:
        self._table, self._label, self._settings = table, label, settings
        self._rows: Bits = table.proteins | table.vetoed[label]
        self._right: Bits = table.labelled[label]
        self._total, self._head = (int(np.bitwise_count(bits).sum()) for bits in (self._rows, self._right))

    def winners(self) -> Iterator[Clause]:
        queue = sorted(self._longer((), self._total + 1, self._table.frequent[self._label]))
        taken: set[int] = set()
        while queue:
            entry = heapq.heappop(queue)
            if not taken.isdisjoint(entry.items):
                continue
            if not entry.further:
                taken.update(entry.items)
                yield self._clause(entry)
            elif free := [item for item in entry.further if item not in taken]:
                for longer in self._longer(entry.items, entry.counts.body, free):
                    heapq.heappush(queue, longer)

    def _longer(self, items: tuple[int, ...], support: int, further: Sequence[int]) -> Iterator[_Entry]:
        """The entries that add one of `further` to `items`."""
        least_confidence, cover = self._settings.min_confidence, self._cover(items)
        words = cover.nonzero()[0]
        narrower = self._table.having[np.array(further)[:, None], words] & cover[words]
        bodies, boths = (
            np.bitwise_count(bits).sum(1).tolist() for bits in (narrower, narrower & self._right[words])
        )
        # An item that leaves out no row only makes a rule longer, so every rule with it loses a tie.
        viable = sorted(
            (body, item, both)
            for body, item, both in zip(bodies, further, boths, strict=True)
            if both >= self._table.least_right and self._settings.min_support <= body < support
        )
        order = [item for _, item, _ in viable]
        for place, (body, item, both) in enumerate(viable, 1):
            longer, counts = tuple(sorted((*items, item))), Counts(self._total, body, self._head, both)
            if counts.confidence >= least_confidence:
                yield _Entry(counts.distance, len(longer), longer, counts)
            # A rule without a counter-example beats all its longer rules.
            if both < body and place < len(order):
                most = min(body, both / least_confidence) if least_confidence else body
                best = distance(most / self._total, 1.0, self._head, 0.0) - 1e-12
                yield _Entry(best, len(longer), longer, counts, order[place:])

    def _cover(self, items: tuple[int, ...]) -> Bits:
        cover = self._rows
        for item in items:
            cover = cover & self._table.having[item]
        return cover

    def _clause(self, entry: _Entry) -> Clause:
        conditions = tuple(
            Condition("taxon" if name.startswith(_TAXON) else "signature", (name.removeprefix(_TAXON),))
            for name in (self._table.items[item] for item in entry.items)
        )
        cover = self._cover(entry.items)
        return entry.counts.clause(
            conditions,
            entry.counts.succession,
            examples=self._first_ids(cover & self._right),
            counter_examples=self._first_ids(cover & ~self._right),
        )

    def _first_ids(self, bits: Bits) -> tuple[str, ...]:
        words = {word: int(bits[word]) for word in bits.nonzero()[0][:EXAMPLES].tolist()}
        rows = [word * 64 + bit for word, held in words.items() for bit in range(64) if held >> bit & 1]
        return tuple(self._table.ids[row] for row in rows[:EXAMPLES])


def _frequent(pairs: pl.DataFrame, least: int) -> list[str]:
    return pairs.group_by("value").len().filter(pl.col("len") >= least)["value"].sort().to_list()


def _numbered(pairs: pl.DataFrame, values: Sequence[str]) -> pl.DataFrame:
    """The pairs that have one of `values`, with its position there."""
    return pairs.with_columns(pl.col("value").cast(pl.Enum(values), strict=False).to_physical()).drop_nulls()
