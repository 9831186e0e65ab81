"""Records, ids and annotation calls into a project, merged with what it already has.

Work is committed in small pieces, so that decisions never wait for it. Adding the same input again changes
nothing, which is what makes an interrupted import safe to repeat.
"""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import orjson
import polars as pl

from biocurate import progress
from biocurate.project.decisions import settle
from biocurate.project.identity import (
    Arrival,
    Record,
    arrival_of,
    combine,
    flag_of,
    is_another_paper,
    pmid_of,
    record_of,
    renamed,
    reuses_id,
    title_of,
)
from biocurate.project.schema import Role
from biocurate.project.store import Store, alias_of, now

_PIECE = 200
_ROLE_STRENGTH = {None: -1, "candidate": 0, "negative": 1, "positive": 2}
_COUNT_REVISION = "UPDATE marks SET value = value + 1 WHERE name = 'revision'"


def add_records(store: Store, records: pl.DataFrame, role: Role | None, *, source: str = "") -> Counter[str]:
    """Add papers or proteins, repeats and deletions included. With no `role`, only revise what is there.

    Counts each record under one outcome, such as new, revised or flagged, and the items that were merged.
    """
    kind = "papers" if "abstract" in records.columns or "title" in records.columns else "proteins"
    return _Intake(store, kind, role, source).run(records.drop("label", "split", "source", strict=False))


def add_calls(store: Store, calls: pl.DataFrame, *, source: str = "") -> Counter[str]:
    """Add the rows of `annotate` or `rules compare`, one item for each protein and annotation."""
    named = calls.with_columns(
        id=pl.concat_str("protein", "kind", "annotation", separator=" "),
        title=pl.concat_str("protein", "annotation", separator=": "),
    )
    return _Intake(store, "calls", "candidate", source).run(named)


def add_ids(store: Store, ids: pl.DataFrame, role: Role, *, source: str = "") -> Counter[str]:
    """Give `role` to the items that a frame of `id` and `type` names; unknown ones wait for their records."""
    counts: Counter[str] = Counter()
    is_paper = pl.col("type").is_in(["pmid", "pmcid", "doi"])
    for kind, wanted in (("papers", is_paper), ("proteins", ~is_paper)):
        intake = _Intake(store, kind, role, source)
        for piece in ids.filter(wanted).iter_slices(_PIECE):
            with intake.piece():
                for identifier in piece["id"]:
                    intake.add_id(identifier)
        counts += intake.finish()
    return counts


def release_holdings(store: Store, source: str, keep: Iterable[str]) -> int:
    """Stop treating as held whatever `source` listed before and does not list in `keep`."""
    kept = {item for identifier in keep for item in store.lookup(identifier)}
    with store.writing():
        held = store.execute("SELECT item FROM items WHERE role = 'positive' AND source = ?", [source])
        gone = [(item,) for (item,) in held if item not in kept]
        store.execute_many("UPDATE items SET role = 'candidate' WHERE item = ?", gone)
        if gone:
            store.execute(_COUNT_REVISION)
    return len(gone)


class _Intake:
    def __init__(self, store: Store, kind: str, role: Role | None, source: str) -> None:
        self.store, self.kind, self.role, self.source = store, kind, role, source
        self.counts: Counter[str] = Counter()
        self._batch: int | None = None

    def run(self, frame: pl.DataFrame) -> Counter[str]:
        with progress.track(self.kind, frame.height) as advance:
            for piece in frame.iter_slices(_PIECE):
                arrivals = [
                    arrival_of(orjson.loads(line)) for line in piece.write_ndjson().encode().splitlines()
                ]
                with self.piece():
                    for arrival in arrivals:
                        self._add(arrival)
                advance(piece.height)
        return self.finish()

    @contextmanager
    def piece(self) -> Iterator[None]:
        """One short transaction. If it changed anything, it tells the ranking so."""
        before = self._changes()
        with self.store.writing(bulk=True):
            yield
            if self._changes() != before:
                self.store.execute(_COUNT_REVISION)

    def _changes(self) -> int:
        return self.counts.total() - sum(self.counts[name] for name in ("unchanged", "overruled", "ignored"))

    def finish(self) -> Counter[str]:
        if self.counts:
            self.store.set_mark("last_import", now())  # an ordinary commit, which takes the pieces to disk
        return self.counts

    def add_id(self, identifier: str) -> None:
        items = self.store.lookup(identifier, self.kind) or self.store.lookup(identifier)
        for item in items:
            row = self.store.execute("SELECT * FROM items WHERE item = ?", [item]).fetchone()
            self.counts[self._take_role(row)] += 1
        if not items:
            self._insert(Arrival(identifier, {alias_of(identifier)}, set(), {}))

    def _add(self, arrival: Arrival) -> None:
        matches = self._matches(arrival)
        if any(reuses_id(row, arrival) for row in matches):
            self._add(renamed(arrival))
        elif matches:
            self._revise(matches, arrival)
        elif self.role is None or arrival.record.get("deleted"):
            self.counts["ignored"] += 1
        else:
            self._insert(arrival)

    def _matches(self, arrival: Arrival) -> list[sqlite3.Row]:
        """The items that are the same thing as `arrival`, those with records first."""
        aliases = [*arrival.names, *arrival.shared]
        rows = self.store.execute(
            """SELECT items.*, record, alias, shared
            FROM json_each(?) CROSS JOIN aliases ON alias = value JOIN items USING (item)
            LEFT JOIN records USING (item)
            WHERE kind = ? OR title IS NULL ORDER BY title IS NULL, item""",
            (orjson.dumps(aliases).decode(), self.kind),
        ).fetchall()
        same = [row for row in rows if not row["shared"] and not is_another_paper(row, arrival)]
        if not arrival.record.get("pmid") and len({pmid_of(row) for row in same} - {None}) > 1:
            # A DOI that several PMIDs claim names none of them.
            same = [row for row in same if not pmid_of(row)]
        # An old accession belongs to the entry that took it over. It never joins two entries.
        successors = [row for row in rows if row["shared"] and row["alias"] in arrival.names]
        if not same and not arrival.record.get("deleted"):
            same = successors[:1]
        return list({row["item"]: row for row in same}.values())

    def _insert(self, arrival: Arrival) -> None:
        ticket = int.from_bytes(hashlib.blake2b(arrival.id.encode(), digest_size=6).digest())
        title = title_of(arrival.record) if arrival.record else None
        batch = self._open_batch() if self.role == "candidate" else None
        item = self.store.execute(
            "INSERT INTO items (kind, id, title, role, source, batch, ticket, flag) VALUES (?,?,?,?,?,?,?,?)",
            (self.kind, arrival.id, title, self.role, self.source, batch, ticket, flag_of(arrival.record)),
        ).lastrowid
        assert item is not None
        self._name(item, arrival)
        if arrival.record:
            self._save(item, arrival.record)
        self.counts["new"] += 1

    def _revise(self, matches: list[sqlite3.Row], arrival: Arrival) -> None:
        kept = matches[0]
        item, before = kept["item"], record_of(kept)
        record = before
        for duplicate in matches[1:]:
            record = combine(record_of(duplicate), record)
            kept = self._absorb(kept, duplicate)
        record = combine(record, arrival.record)
        if self.role is None and not arrival.record.get("deleted"):
            record.pop("deleted", None)  # its source has it again; an old file could not tell us that
        outcome = self._take_role(kept)
        self._name(item, arrival)
        if record != before and (before or not record.get("deleted")):
            self._save(item, record)
            self.store.execute(
                "UPDATE items SET kind = ?, id = ?, title = ? WHERE item = ?",
                (self.kind, record["id"], title_of(record), item),
            )
            outcome = "revised" if before else "completed"
        if (flag := flag_of(record)) != kept["flag"]:
            self.store.execute("UPDATE items SET flag = ? WHERE item = ?", (flag, item))
            outcome = "flagged" if flag else outcome
        self.counts[outcome] += 1

    def _absorb(self, kept: sqlite3.Row, duplicate: sqlite3.Row) -> sqlite3.Row:
        item, gone = kept["item"], duplicate["item"]
        self.store.execute("UPDATE decisions SET item = ? WHERE item = ?", (item, gone))
        self.store.execute("UPDATE OR REPLACE aliases SET item = ? WHERE item = ?", (item, gone))
        self.store.execute("DELETE FROM records WHERE item = ?", [gone])
        self.store.execute("DELETE FROM items WHERE item = ?", [gone])
        settle(self.store, item)
        self.counts["merged"] += 1
        stronger = max(kept, duplicate, key=lambda row: _ROLE_STRENGTH[row["role"]])
        merged: sqlite3.Row = self.store.execute(
            "UPDATE items SET role = ?, source = ? WHERE item = ? RETURNING *",
            (stronger["role"], stronger["source"], item),
        ).fetchall()[0]
        return merged

    def _take_role(self, row: sqlite3.Row) -> str:
        """Give an item the arriving role if that is the stronger, and say what came of it."""
        if _ROLE_STRENGTH[self.role] <= _ROLE_STRENGTH[row["role"]]:
            return "overruled" if (self.role, row["role"]) == ("negative", "positive") else "unchanged"
        self.store.execute(
            "UPDATE items SET role = ?, source = ? WHERE item = ?", (self.role, self.source, row["item"])
        )
        return "relisted"

    def _name(self, item: int, arrival: Arrival) -> None:
        rows = [(alias, item, alias not in arrival.names) for alias in arrival.names | arrival.shared]
        self.store.execute_many(
            "INSERT INTO aliases VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET shared = 1 WHERE excluded.shared",
            rows,
        )

    def _save(self, item: int, record: Record) -> None:
        self.store.execute(
            "INSERT OR REPLACE INTO records VALUES (?, ?)", (item, orjson.dumps(record).decode())
        )

    def _open_batch(self) -> int | None:
        if self._batch is None:
            sql = "INSERT INTO batches (kind, source, time) VALUES (?, ?, ?)"
            self._batch = self.store.execute(sql, (self.kind, self.source, now())).lastrowid
        return self._batch
