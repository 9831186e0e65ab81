"""Which card comes next, and what is on it. A curator waits for these queries, so each follows an index."""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from biocurate.project.decisions import STANDING
from biocurate.project.links import PUBLIC_ID
from biocurate.project.schema import SETTLED_PAPER, plain_title
from biocurate.project.states import ITEMS, UNREAD, WAITING, WEEK
from biocurate.project.store import Store

Mode = Literal["queue", "audit", "second"]


@dataclass(frozen=True)
class Card:
    """An item, and all that is known of it. `state` has its id, score, novelty, reasons and nearest."""

    state: sqlite3.Row
    record: dict[str, Any]
    opinions: list[sqlite3.Row]
    notes: dict[str, str]  # each curator's last, even if undone, so that it need not be typed again
    namesakes: list[sqlite3.Row]  # settled papers of the same title, such as its preprint
    audit: bool

    @property
    def disputed(self) -> bool:
        return len({opinion["label"] for opinion in self.opinions} - {"defer"}) > 1


def next_card(
    store: Store,
    kind: str,
    curator: str,
    *,
    audit_share: float,
    mode: Mode = "queue",
    taken: Collection[int] = (),
) -> Card | None:
    """The best unread item or, at its turn, a random one; if possible none that others have `taken`.

    In the mode "audit" every card is random. In "second" they are those that only other curators have judged.
    """
    with store.reading():
        drawn = mode == "audit" or (mode == "queue" and _is_audit_turn(store, kind, audit_share))
        items = random_items(store, kind, len(taken) + 1) if drawn else []
        audit = bool(items)
        if mode == "second":
            items = _judged_by_others(store, kind, curator)
        elif mode == "queue" and not audit:
            items = _best(store, kind, len(taken) + 1)
        if not items:
            return None
        return card(store, min(items, key=lambda item: item in taken), audit=audit)


def card(store: Store, item: int, *, audit: bool = False) -> Card:
    state = store.execute(
        f"""SELECT i.*, d.label, s.score, s.novelty, s.reasons, s.expired, r.calibrated, c.record,
            n.id AS nearest, n.title AS nearest_title, b.time AS added, {PUBLIC_ID} AS public_id
        FROM {ITEMS} LEFT JOIN records c ON c.item = i.item LEFT JOIN items n ON n.item = s.nearest
        LEFT JOIN batches b ON b.batch = i.batch WHERE i.item = ?""",
        [item],
    ).fetchall()[0]
    notes = store.execute(
        "SELECT curator, note FROM decisions WHERE item = ? AND undoes IS NULL ORDER BY decision", [item]
    )
    record = orjson.loads(state["record"] or "{}")
    return Card(state, record, _opinions(store, item), dict(notes), _namesakes(store, state), audit)


def _namesakes(store: Store, paper: sqlite3.Row) -> list[sqlite3.Row]:
    if paper["kind"] != "papers" or not paper["title"]:
        return []
    return store.execute(
        f"""SELECT id, role, (SELECT label FROM decisions d WHERE d.decision = items.decision) AS label
        FROM items WHERE {plain_title("title")} = {plain_title("?")}
            AND {SETTLED_PAPER} AND item != ? LIMIT 3""",
        (paper["title"], paper["item"]),
    ).fetchall()


def _opinions(store: Store, item: int) -> list[sqlite3.Row]:
    """Each curator's latest word on an item."""
    return store.execute(
        f"""SELECT curator, label, note, time, max(decision) AS latest FROM {STANDING}
        WHERE item = ? GROUP BY curator ORDER BY latest""",
        [item],
    ).fetchall()


def waiting(store: Store, kind: str) -> int:
    unread = store.value("SELECT unread FROM tallies WHERE kind = ?", [kind])
    expired = store.value("SELECT expired FROM rankings WHERE kind = ? AND current", [kind])
    return max(int(unread - (expired or 0)), 0)


def random_items(store: Store, kind: str, count: int) -> list[int]:
    """The week's unread items that have the lowest tickets, which are a hash of their ids."""
    rows = [
        row
        for (batch,) in store.execute(f"SELECT batch FROM {WEEK}", {"kind": kind}).fetchall()
        for row in store.execute(
            f"""SELECT ticket, item FROM items i WHERE kind = ? AND batch = ? AND {UNREAD}
            ORDER BY ticket LIMIT ?""",
            (kind, batch, count),
        )
    ]
    return [item for _, item in sorted(map(tuple, rows))[:count]]


def _is_audit_turn(store: Store, kind: str, share: float) -> bool:
    decided = store.value("SELECT count(*) FROM items WHERE kind = ? AND decision IS NOT NULL", [kind])
    return int((decided + 1) * share) > int(decided * share)


def _best(store: Store, kind: str, count: int) -> list[int]:
    ranked = f"""SELECT i.item FROM scores s CROSS JOIN items i ON i.item = s.item
        WHERE s.ranking = (SELECT ranking FROM rankings WHERE kind = :kind AND current) AND {WAITING}
        ORDER BY s.place LIMIT :count"""
    not_yet_ranked = (
        f"SELECT i.item FROM {ITEMS} WHERE i.kind = :kind AND {WAITING} ORDER BY i.item LIMIT :count"
    )
    parameters = {"kind": kind, "count": count}
    rows = (
        store.execute(ranked, parameters).fetchall() or store.execute(not_yet_ranked, parameters).fetchall()
    )
    return [item for (item,) in rows]


def _judged_by_others(store: Store, kind: str, curator: str) -> list[int]:
    rows = store.execute(
        f"""SELECT item FROM items i WHERE kind = ? AND decision IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM {STANDING} s WHERE s.item = i.item AND +curator = ?)
        ORDER BY decision DESC LIMIT 1""",
        (kind, curator),
    )
    return [item for (item,) in rows]
