"""Look-ups in one table of taxa, which load only the columns that they need."""

from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import polars as pl

SHIPPED = Path(__file__).parents[1] / "data" / "taxonomy.parquet"
_DECORATIONS = ["candidatus ", "[", "]", "'", '"']


def name_key(name: str) -> str:
    """The spelling by which names are compared."""
    key = " ".join(name.lower().split())
    for decoration in _DECORATIONS:
        key = key.replace(decoration, "")
    return key


class TaxonTable:
    """`nodes` gives id, parent and rank, sorted by id; `names` gives id, name and `scientific`."""

    def __init__(self, nodes: Callable[[], pl.DataFrame], names: Callable[[], pl.DataFrame]) -> None:
        self._read_nodes, self._read_names = nodes, names

    def node(self, id: int) -> tuple[int, str] | None:
        """The parent and the rank."""
        ids, parents, ranks = self._nodes
        row = bisect_left(ids, id)
        return (parents[row], ranks[row]) if row < len(ids) and ids[row] == id else None

    def name(self, id: int) -> str:
        ids, names = self._scientific_names
        row = bisect_left(ids, id)
        return names[row] if row < len(ids) and ids[row] == id else ""

    def named(self, key: str) -> list[tuple[int, bool]]:
        """The taxa with this `name_key`, and for each whether it is its scientific name."""
        keys = self.keys["key"]
        start, end = keys.search_sorted(key, "left"), keys.search_sorted(key, "right")
        return [(id, scientific) for _, id, scientific, _ in self.keys[start:end].iter_rows()]

    @cached_property
    def keys(self) -> pl.DataFrame:
        """`key`, `id`, `scientific` and `name`, sorted by key."""
        key = pl.col("name").str.to_lowercase().str.replace_many(_DECORATIONS, [""])
        names = self._names.select(key.alias("key"), "id", "scientific", "name")
        return names.filter(pl.col("key") != "environmental samples").sort("key")  # thousands have that name

    @cached_property
    def _nodes(self) -> tuple[list[int], list[int], pl.Series]:
        nodes = self._read_nodes()
        return nodes["id"].to_list(), nodes["parent"].to_list(), nodes["rank"]

    @cached_property
    def _names(self) -> pl.DataFrame:
        return self._read_names()

    @cached_property
    def _scientific_names(self) -> tuple[list[int], pl.Series]:
        names = self._names.filter("scientific").sort("id")
        return names["id"].to_list(), names["name"]


def _shipped_names() -> pl.DataFrame:
    named = pl.read_parquet(SHIPPED, columns=["id", "name", "other_names"]).filter(pl.col("name") != "")
    others = named.select("id", name="other_names").explode("name").drop_nulls()
    return pl.concat(
        [named.select("id", "name", scientific=True), others.with_columns(scientific=False)], rechunk=True
    )


SHIPPED_TABLE = TaxonTable(lambda: pl.read_parquet(SHIPPED, columns=["id", "parent", "rank"]), _shipped_names)
