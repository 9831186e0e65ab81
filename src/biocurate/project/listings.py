"""What a project holds, as tables."""

from io import StringIO

import polars as pl

from biocurate.project.decisions import DISPUTED
from biocurate.project.links import PUBLIC_ID, link
from biocurate.project.states import ITEMS, STATES, WAITING
from biocurate.project.store import Store
from biocurate.tables import PAPERS, PROTEINS

_DECISION = f"i.id, d.label, i.title, {PUBLIC_ID} AS link, d.curator, d.time, d.note"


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
    return store.frame(f"SELECT id, flag, title FROM {ITEMS} WHERE {STATES['flagged']} ORDER BY i.item")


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


def records(store: Store, kind: str, where: str = "TRUE", columns: list[str] | None = None) -> pl.DataFrame:
    """The papers or proteins table, in order of arrival, of the items that pass a test on `ITEMS`."""
    table = PAPERS if kind == "papers" else PROTEINS
    schema = {name: table.schema[name] for name in columns or table.schema}
    cursor = store.execute(
        f"""SELECT record FROM {ITEMS} CROSS JOIN records c ON c.item = i.item
        WHERE i.kind = ? AND ({where}) ORDER BY i.item""",
        [kind],
    )
    parts = [table.empty(schema)]
    while rows := cursor.fetchmany(10_000):
        lines = StringIO("\n".join(record for (record,) in rows))
        parts.append(table.conform(pl.read_ndjson(lines, schema=schema), schema))
    return pl.concat(parts)


def _table(store: Store, sql: str) -> pl.DataFrame:
    frame = store.frame(sql, score=pl.Float64, novelty=pl.Float64, audit=pl.Boolean, disputed=pl.Boolean)
    links = [link(kind, public_id) for kind, public_id in frame.select("kind", "link").iter_rows()]
    return frame.with_columns(link=pl.Series(links, dtype=pl.String))
