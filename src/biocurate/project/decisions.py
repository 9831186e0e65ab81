"""Decisions. Rows are only ever added: a change of mind is a later row, and so is an undo."""

import getpass
import sqlite3
from collections.abc import Sequence

from biocurate.errors import UsageError
from biocurate.project.schema import LABELS
from biocurate.project.store import Store, now

MAX_NOTE = 10_000
MAX_NAME = 100

# The decisions that have not been undone.
STANDING = """(
    SELECT * FROM decisions d
    WHERE undoes IS NULL AND NOT EXISTS (SELECT 1 FROM decisions u WHERE u.undoes = d.decision)
)"""
# Each curator's latest word on each item.
OPINIONS = f"(SELECT item, curator, label, note, time, max(decision) FROM {STANDING} GROUP BY item, curator)"
DISPUTED = (
    f"(SELECT item FROM {OPINIONS} WHERE label != 'defer' GROUP BY item HAVING count(DISTINCT label) > 1)"
)


def default_curator() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "curator"


def decide(
    store: Store,
    items: Sequence[int],
    label: str,
    *,
    curator: str | None = None,
    note: str = "",
    audit: bool = False,
) -> None:
    """Give `items` a label, in one action that is on disk when this returns."""
    curator = (curator or "").strip() or default_curator()
    if label not in LABELS:
        raise UsageError(f"{label!r} is not a label; use one of: {', '.join(LABELS)}")
    if len(note) > MAX_NOTE or len(curator) > MAX_NAME:
        raise UsageError(f"a note may have {MAX_NOTE:,} characters, and a curator's name {MAX_NAME}")
    with store.writing():
        action = _next_action(store)
        for item in dict.fromkeys(items):
            added = store.execute(
                """INSERT INTO decisions (action, item, label, curator, time, note, audit, score)
                SELECT ?, item, ?, ?, ?, ?, ?, (
                    SELECT score FROM rankings r CROSS JOIN scores s INDEXED BY scores_by_item USING (ranking)
                    WHERE current AND r.kind = i.kind AND s.item = i.item
                ) FROM items i WHERE item = ?""",
                (action, label, curator, now(), note, audit, item),
            )
            if not added.rowcount:
                raise UsageError("the item has just been merged with a duplicate; decide again")
            settle(store, item)


def undo(store: Store, curator: str, kind: str) -> list[sqlite3.Row]:
    """Take back a curator's latest action on items of one kind, and return its decisions."""
    with store.writing():
        rows = last_action(store, curator, kind)
        action = _next_action(store)
        for row in rows:
            store.execute(
                """INSERT INTO decisions (action, item, label, curator, time, undoes)
                VALUES (?, ?, 'undo', ?, ?, ?)""",
                (action, row["item"], curator, now(), row["decision"]),
            )
            settle(store, row["item"])
    return rows


def last_action(store: Store, curator: str, kind: str) -> list[sqlite3.Row]:
    """The decisions that an undo would take back."""
    return store.execute(
        f"""SELECT s.*, id, title FROM {STANDING} s JOIN items USING (item) WHERE action = (
            SELECT action FROM {STANDING} s CROSS JOIN items USING (item)
            WHERE curator = ? AND kind = ? ORDER BY s.decision DESC LIMIT 1
        )""",
        (curator, kind),
    ).fetchall()


def settle(store: Store, item: int) -> None:
    """Point an item at its current decision."""
    store.execute(
        f"UPDATE items SET decision = (SELECT max(decision) FROM {STANDING} WHERE item = ?) WHERE item = ?",
        (item, item),
    )


def _next_action(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(action), 0) + 1 FROM decisions"))
