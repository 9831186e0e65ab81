"""The ARBA paper's method: association rules, of which SkyRule keeps the best that share no condition.

SkyRule takes the rule nearest to the ideal, drops all that share a condition with it, and repeats. A best-first
search meets the winners in that order, so the millions of rules that lose are never listed.
"""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
import polars as pl

from biocurate import progress
from biocurate.mining.settings import Settings
from biocurate.mining.statistics import EXAMPLES, Counts, distance
from biocurate.rules import Clause, Condition

Bits = int  # a set of rows
Items = tuple[str, ...]
_TAXON = "taxon:"


def mine_arba(examples: pl.DataFrame, settings: Settings) -> dict[str, list[Clause]]:
    """Each label's winning ANDs. As in the paper, only proteins that have a label take part."""
    rows = examples.filter(pl.col("labels").list.len() + pl.col("vetoed").list.len() > 0)
    table = _Transactions(rows, settings)
    found = {}
    with progress.track("annotations", len(table.frequent)) as advance:
        for label in table.frequent:
            found[label] = list(_Search(table, label, settings).winners())
            advance(1)
    return found


class _Transactions:
    """For each item and label, the rows that have it."""

    def __init__(self, rows: pl.DataFrame, settings: Settings) -> None:
        rows = rows.with_row_index("row")
        self.ids: Sequence[str] = rows["id"].to_list()
        self.least_right = max(1, math.ceil(settings.min_support * settings.min_confidence - 1e-9))
        labels, vetoes, signatures = (_pairs(rows, name) for name in ("labels", "vetoed", "items"))
        taxa = _pairs(rows, "lineage_ids").with_columns(value=_TAXON + pl.col("value"))
        items = pl.concat([signatures, taxa])
        frequent = (
            labels.join(items, on="row", suffix="_item")
            .group_by(label="value", item="value_item")
            .len()
            .filter(pl.col("len") >= self.least_right)
        )
        by_label = frequent.group_by("label").agg("item").sort("label")
        self.frequent: dict[str, list[str]] = dict(by_label.iter_rows())
        self.having = self._bits(items.filter(pl.col("value").is_in(frequent["item"].unique().implode())))
        self.labelled, self.vetoed = self._bits(labels), self._bits(vetoes)
        self.proteins = self._bits(labels.with_columns(value=pl.lit(""))).get("", 0)

    def _bits(self, pairs: pl.DataFrame) -> dict[str, Bits]:
        groups = pairs.group_by("value").agg("row")
        sets = {}
        for value, rows in zip(groups["value"], groups["row"], strict=True):
            present = np.zeros(len(self.ids), bool)
            present[rows.to_numpy()] = True
            sets[value] = int.from_bytes(np.packbits(present, bitorder="little").tobytes(), "little")
        return sets


class _Search:
    def __init__(self, table: _Transactions, label: str, settings: Settings) -> None:
        self._table, self._label, self._settings = table, label, settings
        self._rows = table.proteins | table.vetoed.get(label, 0)
        self._right = table.labelled[label]
        self._total, self._head = self._rows.bit_count(), self._right.bit_count()

    def winners(self) -> Iterator[Clause]:
        # An entry is a rule, or a promise of the longer rules that start with its items, ranked as the
        # best of them could be. Ties go to the fewest conditions, then to the first sorted ids.
        queue: list[tuple[float, int, Items, Counts, Items]] = []
        everything = Counts(self._total, self._total, self._head, self._head)
        taken: set[str] = set()
        self._extend(queue, (), everything, self._table.frequent[self._label])
        while queue:
            _, size, items, counts, further = heapq.heappop(queue)
            if not taken.isdisjoint(items):
                continue
            if further:
                self._extend(queue, items, counts, [item for item in further if item not in taken])
            else:
                taken.update(items)
                yield self._clause(items, counts)

    def _extend(self, queue, items: Items, counts: Counts, further: Sequence[str]) -> None:
        settings, cover = self._settings, self._cover(items)
        longer = []
        for item in further:
            narrower = cover & self._table.having[item]
            both = (narrower & self._right).bit_count()
            if both >= self._table.least_right:
                body = narrower.bit_count()
                # An item that leaves out no row only makes a rule longer, so every rule with it loses a tie.
                if body >= settings.min_support and (body < counts.body or not items):
                    longer.append((body, item, both))
        longer.sort()
        for place, (body, item, both) in enumerate(longer, 1):
            extended, found = tuple(sorted((*items, item))), Counts(self._total, body, self._head, both)
            if found.confidence >= settings.min_confidence:
                heapq.heappush(queue, (found.distance, len(extended), extended, found, ()))
            if both < body and place < len(longer):
                most = min(body, both / settings.min_confidence) if settings.min_confidence else body
                bound = distance(most / self._total, 1.0, self._head, 0.0) - 1e-12
                rest = tuple(item for _, item, _ in longer[place:])
                heapq.heappush(queue, (bound, len(extended), extended, found, rest))

    def _cover(self, items: Items) -> Bits:
        cover = self._rows
        for item in items:
            cover &= self._table.having[item]
        return cover

    def _clause(self, items: Items, counts: Counts) -> Clause:
        conditions = tuple(
            Condition("taxon" if item.startswith(_TAXON) else "signature", (item.removeprefix(_TAXON),))
            for item in items
        )
        cover = self._cover(items)
        right = cover & self._right
        return counts.clause(
            conditions,
            counts.succession,
            examples=self._first_ids(right),
            counter_examples=self._first_ids(cover ^ right),
        )

    def _first_ids(self, rows: Bits) -> tuple[str, ...]:
        ids = []
        while rows and len(ids) < EXAMPLES:
            last = rows.bit_length() - 1
            ids.append(self._table.ids[last])
            rows ^= 1 << last
        return tuple(sorted(ids))


def _pairs(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    return rows.select("row", value=pl.col(column).list.unique()).explode("value").drop_nulls()
