"""Retrain on what a project knows, and swap the new scores in at once."""

import logging
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from filelock import FileLock

from biocurate.errors import DataError, UsageError
from biocurate.project import listings
from biocurate.project.config import CONFIG_FILE, Config
from biocurate.project.states import ITEMS, THIS_WEEK, UNREAD, VERDICT
from biocurate.project.store import Store, now

if TYPE_CHECKING:
    from biocurate.triage.learner import Fit, Learner

log = logging.getLogger(__name__)

_HIGH_CHANCE, _LOW_CHANCE = 0.5, 0.1
_PIECE = 1_000
_BLANKS = {
    "score": pl.lit(None, pl.Float64),
    "likely": pl.lit(False),
    "low": pl.lit(False),
    "novelty": pl.lit(None, pl.Float64),
    "nearest": pl.lit(None, pl.Int64),
    "reasons": pl.lit(""),
}


def rerank(store: Store, config: Config) -> None:
    """Retrain, unless nothing has changed since this was last done today."""
    last_decision = store.value("SELECT max(decision) FROM decisions")
    state = f"{store.mark('revision')} {last_decision} {config.method} {config.expire_days} {now()[:10]}"
    if state != store.mark("reranked"):
        try:
            Ranker().retrain(store, config)
        except UsageError as error:  # the method is the only choice that a user makes here
            raise DataError(str(error), str(store.folder / CONFIG_FILE)) from None
        store.set_mark("reranked", state)


class Ranker:
    """Keeps the features of the records, which are most of the cost, from one retraining to the next."""

    def __init__(self) -> None:
        self._learners: dict[str, tuple[object, Learner]] = {}

    def retrain(self, store: Store, config: Config, kind: str | None = None) -> None:
        """Rerank one kind of item, or all. Records with no positive yet keep their order of arrival."""
        with FileLock(store.folder / ".ranking.lock"):
            for each in [kind] if kind else store.kinds():
                if each == "calls":
                    scored, calibrated = _score_calls(store, _items(store, each, config.expire_days)), True
                else:
                    scored, calibrated = self._score_records(store, each, config)
                _publish(store, each, scored, calibrated)
            _discard_old_rankings(store)

    def _score_records(self, store: Store, kind: str, config: Config) -> tuple[pl.DataFrame, bool]:
        from biocurate.project.calibration import calibrate
        from biocurate.triage.learner import POSITIVE, UNLABELLED, Learner

        with store.reading():
            items = _items(store, kind, config.expire_days)
            labels = items["verdict"].fill_null(UNLABELLED).to_numpy()
            if (labels == POSITIVE).sum() in (0, len(labels)):
                return items, False
            state = (store.mark("revision"), config.method, items["item"].to_numpy().tobytes())
            fresh = kind in self._learners and self._learners[kind][0] == state
            records = None if fresh else listings.records(store, kind)
        if records is not None:
            self._learners.pop(kind, None)  # frees its memory first
            self._learners[kind] = state, Learner(records, config.method)
        learner = self._learners[kind][1]
        try:
            fit = learner.fit(labels)
        except DataError as error:  # the other kinds can still be ranked, and this one read
            log.warning("The %s stay in order of arrival: %s", kind, error)
            return items, False
        chances = calibrate(learner, fit, items["judged"].to_numpy())
        if chances is None:
            # Many relevant items fall just short of the method's "yes", so a low scorer is well below it.
            scores, high, low = fit.scores, fit.threshold, (fit.threshold + float(np.median(fit.scores))) / 2
        else:
            scores, high, low = chances, _HIGH_CHANCE, _LOW_CHANCE
        scored = items.with_columns(score=scores, likely=scores >= high, low=scores < min(low, high))
        return _describe(scored, learner, fit), chances is not None


def _items(store: Store, kind: str, expire_days: int) -> pl.DataFrame:
    """The state of each item that has a record, in the order of `listings.records`."""
    items = store.frame(
        f"""SELECT i.item, i.id, {VERDICT} AS verdict, {UNREAD} AS unread,
            d.label != 'defer' AND i.role = 'candidate' AS judged, i.role = 'candidate' AS candidate,
            {THIS_WEEK} AS recent, i.batch IN (SELECT batch FROM batches WHERE time < :expiry) AS old
        FROM {ITEMS} WHERE i.kind = :kind AND i.title IS NOT NULL ORDER BY i.item""",
        {"kind": kind, "expiry": now(days_ago=expire_days)},
        item=pl.Int64,
        verdict=pl.Int8,
        **dict.fromkeys(("unread", "judged", "candidate", "recent", "old"), pl.Boolean),
    )
    return items.with_columns(pl.col(pl.Boolean).fill_null(False), **_BLANKS)


def _score_calls(store: Store, items: pl.DataFrame) -> pl.DataFrame:
    """A call keeps the score that its rule gave it, if that is a chance."""
    scores = store.frame(
        "SELECT item, CAST(json_extract(record, '$.score') AS TEXT) AS score"
        " FROM items JOIN records USING (item) WHERE kind = 'calls'",
        item=pl.Int64,
    ).with_columns(pl.col("score").cast(pl.Float64, strict=False))
    return items.update(scores.filter(pl.col("score").is_between(0, 1)), on="item")


def _describe(items: pl.DataFrame, learner: "Learner", fit: "Fit") -> pl.DataFrame:
    rows = np.flatnonzero(items["verdict"].is_null())
    if not len(rows):
        return items
    described = learner.describe(fit, rows).select(
        "novelty",
        "reasons",
        item=items["item"].gather(rows),
        nearest=pl.col("nearest").replace_strict(items["id"], items["item"], default=None),
    )
    return items.update(described, on="item")


def _publish(store: Store, kind: str, scored: pl.DataFrame, calibrated: bool) -> None:
    # What will not be shown goes last, so that the next card is always among the first few rows.
    rows = (
        scored.filter("candidate")
        .with_columns(expired=pl.col("unread") & pl.col("low") & pl.col("old") & ~pl.col("recent"))
        .sort(~pl.col("unread"), "expired", -pl.col("score"), "item", nulls_last=True)
        .select("item", "score", "likely", "expired", "novelty", "nearest", "reasons")
        .with_row_index("place")
    )
    with store.writing(bulk=True):
        sql = "INSERT INTO rankings (kind, time, calibrated, expired) VALUES (?, ?, ?, ?)"
        ranking = store.execute(sql, (kind, now(), calibrated, rows["expired"].sum())).lastrowid
    for piece in rows.iter_slices(_PIECE):
        values = piece.rows()
        with store.writing(bulk=True):
            store.execute_many(f"INSERT INTO scores VALUES ({ranking}, ?, ?, ?, ?, ?, ?, ?, ?)", values)
    with store.writing():
        store.execute("UPDATE rankings SET current = (ranking = ?) WHERE kind = ?", (ranking, kind))


def _discard_old_rankings(store: Store) -> None:
    for (ranking,) in store.execute("SELECT ranking FROM rankings WHERE NOT current").fetchall():
        last = store.value("SELECT max(place) FROM scores WHERE ranking = ?", [ranking]) or 0
        for start in reversed(range(0, last + 1, _PIECE)):
            with store.writing(bulk=True):
                store.execute("DELETE FROM scores WHERE ranking = ? AND place >= ?", (ranking, start))
        with store.writing(bulk=True):
            store.execute("DELETE FROM rankings WHERE ranking = ?", [ranking])
