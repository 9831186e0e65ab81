"""How the review of one kind of item is going."""

import sqlite3
from dataclasses import dataclass

import polars as pl

from biocurate.project import queue, states
from biocurate.project.decisions import DISPUTED, OPINIONS, STANDING
from biocurate.project.estimates import Outlook, outlook
from biocurate.project.schema import POSITIVE
from biocurate.project.states import THIS_WEEK, UNREAD, WEEK
from biocurate.project.store import Store
from biocurate.triage.measures import Estimate, share


@dataclass(frozen=True)
class Overview:
    counts: dict[str, int]
    precision: Estimate  # of all the candidates judged so far, but for the audit's
    judged: int
    week: Outlook
    week_start: str | None
    found_by_card: list[int]  # this week's relevant items, summed card by card
    curators: list[sqlite3.Row]
    ranking: sqlite3.Row | None


def overview(store: Store, kind: str) -> Overview:
    parameters = {"kind": kind}
    with store.reading():
        judged = _judged(store, kind)
        unjudged = store.value(
            f"""SELECT count(*) FROM items i LEFT JOIN decisions d ON d.decision = i.decision
            WHERE i.kind = :kind AND {THIS_WEEK} AND ({UNREAD} OR d.label = 'defer')""",
            parameters,
        )
        chosen, week = judged.filter(~pl.col("audit"))["relevant"], judged.filter("recent")
        return Overview(
            counts=states.counts(store, kind),
            precision=share(int(chosen.sum()), chosen.len()),
            judged=chosen.len(),
            week=outlook(
                week.height + unjudged, *(week[name].to_numpy() for name in ("relevant", "sampled", "ranked"))
            ),
            week_start=store.value(f"SELECT min(time) FROM batches WHERE batch IN {WEEK}", parameters),
            found_by_card=week["relevant"].cum_sum().to_list(),
            curators=_curators(store, kind),
            ranking=store.execute("SELECT * FROM rankings WHERE kind = ? AND current", [kind]).fetchone(),
        )


def _judged(store: Store, kind: str) -> pl.DataFrame:
    """The judged candidates, in the order in which they were first decided.

    Audit items are a fair sample only up to the lowest unread ticket. Items that arrive later in the week
    lower it, and those above count again once the audit has caught up with the newcomers.
    Items decided in bulk do not count as `ranked`: they may come from anywhere in the list.
    """
    next_drawn = queue.random_items(store, kind, 1)
    frontier = store.value("SELECT ticket FROM items WHERE item = ?", next_drawn) if next_drawn else None
    return store.frame(
        f"""SELECT d.label IN {POSITIVE} AS relevant, coalesce({THIS_WEEK}, 0) AS recent, first.audit,
            first.audit AND coalesce(i.ticket < :frontier, 1) AS sampled,
            NOT first.audit AND NOT EXISTS (
                SELECT 1 FROM decisions one JOIN decisions other USING (action)
                WHERE one.decision = turn AND other.decision != turn
            ) AS ranked
        FROM (SELECT item, min(decision) AS turn, max(audit) AS audit FROM {STANDING} GROUP BY item) first
        JOIN items i USING (item) JOIN decisions d ON d.decision = i.decision
        WHERE i.kind = :kind AND i.batch IS NOT NULL AND d.label != 'defer' ORDER BY turn""",
        {"kind": kind, "frontier": frontier},
        **dict.fromkeys(("relevant", "recent", "audit", "sampled", "ranked"), pl.Boolean),
    )


def _curators(store: Store, kind: str) -> list[sqlite3.Row]:
    return store.execute(
        f"""SELECT curator, count(*) AS decided, sum(label IN {POSITIVE}) AS relevant,
            sum(item IN {DISPUTED}) AS disputed, max(time) AS time
        FROM {OPINIONS} JOIN items USING (item) WHERE kind = ? GROUP BY curator ORDER BY curator""",
        [kind],
    ).fetchall()
