"""What a project holds, as tables."""

from io import StringIO

import polars as pl

from biocurate.project.decisions import DISPUTED
from biocurate.project.links import link
from biocurate.project.schema import POSITIVE, unread
from biocurate.project.store import Store
from biocurate.tables import PAPERS, PROTEINS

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
FLAGGED = f"(i.flag != '' AND {VERDICT} = 1)"

_DECISION = "i.id, d.label, i.title, d.curator, d.time, d.note"


def current(store: Store) -> pl.DataFrame:
    """Each decided item with its current decision, oldest first. The score is the one it had then."""
    return _table(
        store,
        f"""SELECT {_DECISION}, d.score, i.kind, i.flag, i.item IN {DISPUTED} AS disputed
        FROM {ITEMS} WHERE i.decision IS NOT NULL ORDER BY i.decision""",
    )


def history(store: Store) -> pl.DataFrame:
    """Every decision and undo, oldest first."""
    return _table(
        store,
        f"""SELECT {_DECISION}, d.score, i.kind, d.audit
        FROM decisions d JOIN items i USING (item) ORDER BY d.decision""",
    )


def queue(store: Store) -> pl.DataFrame:
    """The undecided items, best first, without those that have expired."""
    return _table(
        store,
        f"""SELECT {_DECISION}, s.score, i.kind, i.flag, s.novelty, s.reasons,
            (SELECT id FROM items WHERE item = s.nearest) AS nearest,
            (SELECT time FROM batches WHERE batch = i.batch) AS added
        FROM {ITEMS} WHERE {WAITING} ORDER BY s.score DESC, s.place, i.item""",
    )


def flagged(store: Store) -> pl.DataFrame:
    """Accepted or held items that have since been retracted or deleted."""
    return _table(
        store, f"SELECT {_DECISION}, d.score, i.kind, i.flag FROM {ITEMS} WHERE {FLAGGED} ORDER BY i.item"
    )


def vetoes(store: Store) -> pl.DataFrame:
    """The rejected annotation calls, as `rules learn --vetoes` reads them."""
    fields = ", ".join(
        f"coalesce(json_extract(record, '$.{name}'), '') AS {name}"
        for name in ("protein", "kind", "annotation", "matched")
    )
    return store.frame(
        f"""SELECT {fields} FROM {ITEMS} JOIN records c ON c.item = i.item
        WHERE i.kind = 'calls' AND d.label = 'irrelevant' ORDER BY i.decision"""
    )


def held(store: Store) -> pl.DataFrame:
    """The `id`, `kind` and `source` of what the curator's database holds, with a record or without."""
    return store.frame("SELECT id, kind, source FROM items WHERE role = 'positive' ORDER BY item")


def missing(store: Store) -> pl.DataFrame:
    """The `id`, `kind`, `role`, `source` and `flag` of the items that are known only by an id."""
    return store.frame("SELECT id, kind, role, source, flag FROM items WHERE title IS NULL ORDER BY item")


def records(
    store: Store, kind: str, *, positive: bool = False, columns: list[str] | None = None
) -> pl.DataFrame:
    """The papers or proteins table, in order of arrival; with `positive`, of held and accepted items only."""
    table = PAPERS if kind == "papers" else PROTEINS
    schema = {name: table.schema[name] for name in columns or table.schema}
    cursor = store.execute(
        f"""SELECT record FROM records c CROSS JOIN items i ON i.item = c.item
        LEFT JOIN decisions d ON d.decision = i.decision
        WHERE i.kind = ? AND {f"{VERDICT} = 1" if positive else "TRUE"} ORDER BY c.item""",
        [kind],
    )
    parts = [table.empty(schema)]
    while rows := cursor.fetchmany(10_000):
        lines = StringIO("\n".join(record for (record,) in rows))
        parts.append(table.conform(pl.read_ndjson(lines, schema=schema), schema))
    return pl.concat(parts)


def counts(store: Store) -> pl.DataFrame:
    """For each kind of item, how many are in each state."""
    states = {
        "positives": "i.role = 'positive'",
        "negatives": "i.role = 'negative'",
        "waiting": WAITING,
        "expired": f"{UNREAD} AND s.expired",
        **{label: f"d.label = '{label}'" for label in (*POSITIVE, "irrelevant", "defer")},
        "id_only": "i.title IS NULL",
        "flagged": FLAGGED,
        "disputed": f"i.item IN {DISPUTED}",
    }
    sums = ", ".join(f"count(*) FILTER (WHERE {test}) AS {name}" for name, test in states.items())
    sql = f"SELECT i.kind, {sums} FROM {ITEMS} GROUP BY i.kind ORDER BY i.kind = 'calls', i.kind"
    return store.frame(sql, (), **dict.fromkeys(states, pl.Int64))


def has_candidates(store: Store) -> bool:
    """Whether a record has ever been put up for review."""
    return bool(store.value("SELECT 1 FROM items WHERE role = 'candidate' AND title IS NOT NULL LIMIT 1"))


def state(store: Store) -> str:
    """Text that changes whenever items or decisions do."""
    return f"{store.mark('revision')} {store.value('SELECT max(decision) FROM decisions')}"


def _table(store: Store, sql: str) -> pl.DataFrame:
    frame = store.frame(sql, score=pl.Float64, novelty=pl.Float64, audit=pl.Boolean, disputed=pl.Boolean)
    links = [link(kind, identifier) for kind, identifier in frame.select("kind", "id").iter_rows()]
    return frame.insert_column(3, pl.Series("link", links, pl.String))
