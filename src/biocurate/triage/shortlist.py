"""The best few of a stream of scored records, in which a later row may revise or delete an earlier one."""

import logging
from collections.abc import Iterable

import polars as pl

from biocurate.formats.id_lists import pick
from biocurate.formats.repeats import resolve_repeats
from biocurate.triage.model import TriageModel
from biocurate.triage.ranking import best_first
from biocurate.triage.universe import UNIVERSE_COLUMNS, Universe

log = logging.getLogger(__name__)

_IDENTITY = ("pmid", "pmcid", "doi", "secondary_ids", "version", "deleted")
_OUT = float("-inf")
_RESERVE = 50_000  # runners-up, to take the places of records that later files revise or delete


def columns_for(model: TriageModel) -> list[str]:
    """What `score_block` reads."""
    read = model.featuriser.recipe.columns
    return sorted({"id", "word_counts", "interpro", *_IDENTITY, *UNIVERSE_COLUMNS, *read})


def score_block(model: TriageModel, universe: Universe, records: pl.DataFrame) -> pl.DataFrame:
    """A row for each record. Those out of the running stay, since they may replace an earlier version."""
    running = universe.holds(records) & ~records["deleted"]
    identity = records.select("id", *(name for name in _IDENTITY if name in records.columns))
    described = model.apply(records.filter(running)).drop("id").with_columns(row=running.arg_true())
    rows = identity.with_row_index("row").join(described, on="row", how="left", maintain_order="left")
    return rows.drop("row").with_columns(pl.col("score").fill_null(_OUT))


def shortlist(blocks: Iterable[pl.DataFrame], top: int, labelled: pl.DataFrame) -> pl.DataFrame:
    """The `top` best records that are not `labelled`, in memory that does not grow with the stream."""
    room, floor = 2 * top + labelled.height + _RESERVE, _OUT
    held: list[pl.DataFrame] = []
    fresh = 0
    for block in blocks:
        held.append(block)
        fresh += block.height
        if fresh > room:
            rows, floor = _prune(pl.concat(held), room, floor)
            held, fresh = [rows], 0
    rows = resolve_repeats(pl.concat(held), quiet=True).filter(pl.col("score") > floor)
    rows = rows.filter(~pl.col("id").is_in(pick(rows, labelled)[0]["id"].implode()))
    if rows.height < top and floor > _OUT:
        log.warning(
            "only %d are listed: too many of the best were repeated or deleted; raise --top", rows.height
        )
    return best_first(rows.drop(_IDENTITY, strict=False)).head(top)


def _prune(rows: pl.DataFrame, room: int, floor: float) -> tuple[pl.DataFrame, float]:
    """The rows that may still matter, and the score at or below which some were dropped."""
    versioned = "version" in rows.columns
    rows = rows.unique(["id", "deleted", *["version"] * versioned], keep="last", maintain_order=True)
    if rows.height > room:
        floor = max(floor, rows["score"].top_k(room).sort()[0])
    # A high version outlasts later rows of lower ones, however it scored.
    outlasts = pl.col("version").fill_null(1) > 1 if versioned else False
    rows = rows.filter(((pl.col("score") > floor) | outlasts).any().over("id"))
    # Copied, or each string would hold on to its whole block.
    return pl.read_ipc(rows.write_ipc(None).getvalue()), floor
