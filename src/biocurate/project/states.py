"""The states that an item can be in, as SQL tests on `ITEMS`."""

from biocurate.project.decisions import DISPUTED
from biocurate.project.schema import ACCEPTED, LABELS, POSITIVE, unread
from biocurate.project.store import Store

# Each item with its current decision and score. Left to itself, SQLite scans the ranking for every item.
ITEMS = """items i
    LEFT JOIN decisions d ON d.decision = i.decision
    LEFT JOIN rankings r ON r.kind = i.kind AND r.current
    LEFT JOIN scores s INDEXED BY scores_by_item ON s.ranking = r.ranking AND s.item = i.item"""
UNREAD = unread("i")
WAITING = f"({UNREAD} AND s.expired IS NOT 1)"
# The batches of a :kind that came in the week up to its newest, with a margin for weekly runs that drift.
WEEK = """(SELECT batch FROM batches WHERE kind = :kind
    AND julianday(time) > (SELECT julianday(max(time)) - 6.5 FROM batches WHERE kind = :kind))"""
THIS_WEEK = f"(i.batch IN {WEEK} AND i.role = 'candidate')"
# A curator's decision outweighs a list that was loaded.
VERDICT = f"""CASE WHEN d.label IN {POSITIVE} THEN 1 WHEN d.label = 'irrelevant' THEN 0
    WHEN i.role = 'positive' THEN 1 WHEN i.role = 'negative' THEN 0 END"""
KNOWN_RELEVANT = f"{VERDICT} = 1"

STATES = {
    "positives": "i.role = 'positive'",
    "negatives": "i.role = 'negative'",
    "waiting": WAITING,
    "expired": f"{UNREAD} AND s.expired",
    **{label: f"d.label = '{label}'" for label in LABELS},
    "id_only": "i.title IS NULL",
    "flagged": f"i.flag != '' AND {KNOWN_RELEVANT}",
    "disputed": f"i.decision IS NOT NULL AND i.item IN {DISPUTED}",
}
FILTERS = {**STATES, "week": THIS_WEEK, "accepted": f"d.label IN {ACCEPTED}", "all": "TRUE"}


def counts(store: Store, kind: str) -> dict[str, int]:
    """How many items of one kind are in each state."""
    sums = ", ".join(f"count(*) FILTER (WHERE {test}) AS {name}" for name, test in STATES.items())
    return dict(store.execute(f"SELECT {sums} FROM {ITEMS} WHERE i.kind = ?", [kind]).fetchone())


def has_candidates(store: Store) -> bool:
    """Whether a record has ever been put up for review."""
    return bool(store.value("SELECT 1 FROM items WHERE role = 'candidate' AND title IS NOT NULL LIMIT 1"))
