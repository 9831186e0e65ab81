"""Records, ids and annotation calls into a project, merged with what it already has.

Work is committed in small pieces, so that decisions never wait for it. Adding the same input again changes
nothing, which is what makes an interrupted import safe to repeat.
"""

import hashlib
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import orjson
import polars as pl

from biocurate import progress
from biocurate.project.decisions import settle
from biocurate.project.schema import Role
from biocurate.project.store import Store, alias_of, now

_PIECE = 200
_ROLE_STRENGTH = {None: -1, "candidate": 0, "negative": 1, "positive": 2}
_COUNT_REVISION = "UPDATE marks SET value = value + 1 WHERE name = 'revision'"

Record = dict[str, Any]


class _Arrival(NamedTuple):
    id: str
    names: set[str]  # identify it
    shared: set[str]  # may also be another item's: a split entry leaves its accession to each part
    record: Record


def add_records(store: Store, records: pl.DataFrame, role: Role | None, *, source: str = "") -> Counter[str]:
    """Add papers or proteins, repeats and deletions included. With no `role`, only revise what is there.

    Counts the records that were new, revised, unchanged or ignored, and the items merged or flagged.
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
        self._roles_taken = 0
        self._batch: int | None = None

    def run(self, frame: pl.DataFrame) -> Counter[str]:
        with progress.track(self.kind, frame.height) as advance:
            for piece in frame.iter_slices(_PIECE):
                arrivals = [
                    _arrival(orjson.loads(line)) for line in piece.write_ndjson().encode().splitlines()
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
        return self._roles_taken + sum(self.counts[name] for name in ("new", "revised", "merged", "flagged"))

    def finish(self) -> Counter[str]:
        if self.counts:
            self.store.set_mark("last_import", now())  # an ordinary commit, which takes the pieces to disk
        return self.counts

    def add_id(self, identifier: str) -> None:
        items = self.store.lookup(identifier, self.kind) or self.store.lookup(identifier)
        for item in items:
            self._take_role(self.store.execute("SELECT * FROM items WHERE item = ?", [item]).fetchone())
        if not items:
            self._insert(_Arrival(identifier, {alias_of(identifier)}, set(), {}))
        self.counts["unchanged" if items else "new"] += 1

    def _add(self, arrival: _Arrival) -> None:
        matches = self._matches(arrival)
        if any(_reuses_id(row, arrival) for row in matches):
            self._add(_arrival(arrival.record | {"id": arrival.record["doi"]}))
        elif matches:
            self._revise(matches, arrival)
        elif self.role is None or arrival.record.get("deleted"):
            self.counts["ignored"] += 1
        else:
            self._insert(arrival)
            self.counts["new"] += 1

    def _matches(self, arrival: _Arrival) -> list[sqlite3.Row]:
        """The items that are the same thing as `arrival`, those with records first."""
        aliases = [*arrival.names, *arrival.shared]
        rows = self.store.execute(
            """SELECT items.*, record, alias, shared
            FROM json_each(?) CROSS JOIN aliases ON alias = value JOIN items USING (item)
            LEFT JOIN records USING (item)
            WHERE kind = ? OR title IS NULL ORDER BY title IS NULL, item""",
            (orjson.dumps(aliases).decode(), self.kind),
        ).fetchall()
        same = [row for row in rows if not row["shared"] and not _is_another_paper(row, arrival)]
        if not arrival.record.get("pmid") and len({_pmid(row) for row in same} - {None}) > 1:
            # A DOI that several PMIDs claim names none of them.
            same = [row for row in same if not _pmid(row)]
        # An old accession belongs to the entry that took it over. It never joins two entries.
        successors = [row for row in rows if row["shared"] and row["alias"] in arrival.names]
        if not same and not arrival.record.get("deleted"):
            same = successors[:1]
        return list({row["item"]: row for row in same}.values())

    def _insert(self, arrival: _Arrival) -> None:
        ticket = int.from_bytes(hashlib.blake2b(arrival.id.encode(), digest_size=6).digest())
        title = _title(arrival.record) if arrival.record else None
        batch = self._open_batch() if self.role == "candidate" else None
        item = self.store.execute(
            "INSERT INTO items (kind, id, title, role, source, batch, ticket, flag) VALUES (?,?,?,?,?,?,?,?)",
            (self.kind, arrival.id, title, self.role, self.source, batch, ticket, _flag(arrival.record)),
        ).lastrowid
        assert item is not None
        self._name(item, arrival)
        if arrival.record:
            self._save(item, arrival.record)

    def _revise(self, matches: list[sqlite3.Row], arrival: _Arrival) -> None:
        kept = matches[0]
        item, before = kept["item"], _record(kept)
        record = before
        for duplicate in matches[1:]:
            record = _combine(_record(duplicate), record)
            kept = self._absorb(kept, duplicate)
        record = _combine(record, arrival.record)
        if self.role is None and not arrival.record.get("deleted"):
            record.pop("deleted", None)  # its source has it again; an old file could not tell us that
        self._take_role(kept)
        self._name(item, arrival)
        if (flag := _flag(record)) != kept["flag"]:
            self.store.execute("UPDATE items SET flag = ? WHERE item = ?", (flag, item))
            self.counts["flagged"] += bool(flag)
        if record == before or (not before and record.get("deleted")):
            self.counts["unchanged"] += 1
            return
        self._save(item, record)
        self.store.execute(
            "UPDATE items SET kind = ?, id = ?, title = ? WHERE item = ?",
            (self.kind, record["id"], _title(record), item),
        )
        self.counts["revised"] += 1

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

    def _take_role(self, row: sqlite3.Row) -> None:
        if _ROLE_STRENGTH[self.role] > _ROLE_STRENGTH[row["role"]]:
            self._roles_taken += 1
            self.store.execute(
                "UPDATE items SET role = ?, source = ? WHERE item = ?", (self.role, self.source, row["item"])
            )

    def _name(self, item: int, arrival: _Arrival) -> None:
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


def _arrival(row: Record) -> _Arrival:
    record = {name: value for name, value in row.items() if value or (value == 0 and name == "reviewed")}
    names = {alias_of(record[field]) for field in ("id", "pmid", "pmcid", "doi") if field in record}
    shared = {*record.get("secondary_ids", ()), *record.get("xrefs", ())} - names
    return _Arrival(record["id"], names, shared, record)


def _record(row: sqlite3.Row) -> Record:
    record: Record = orjson.loads(row["record"] or "{}")
    return record


def _pmid(row: sqlite3.Row) -> str | None:
    return _record(row).get("pmid")


def _reuses_id(row: sqlite3.Row, arrival: _Arrival) -> bool:
    """Files that each number their papers from 1 give one id to papers with different DOIs and titles."""
    doi = alias_of(arrival.record.get("doi", ""))
    if not doi or "pmid" in arrival.record or row["id"] != arrival.id or alias_of(arrival.id) == doi:
        return False
    return alias_of(_record(row).get("doi", doi)) != doi and row["title"] != _title(arrival.record)


def _is_another_paper(row: sqlite3.Row, arrival: _Arrival) -> bool:
    """Chapters, errata and meeting abstracts share DOIs, but have PMIDs and titles of their own."""
    pmid = arrival.record.get("pmid")
    if not pmid or row["alias"] == pmid or _pmid(row) in (None, pmid):
        return False
    return bool(row["title"].casefold() != _title(arrival.record).casefold())


def _combine(old: Record, new: Record) -> Record:
    """The later record's fields, and the earlier one's where it has none."""
    if new.get("deleted"):
        of_old_version = new.get("version", math.inf) < old.get("version", 1)
        of_duplicate = old.get("pmid", new["id"]) != new["id"]
        return old if of_old_version or of_duplicate else {"id": new["id"], **old, "deleted": True}
    if old.get("deleted") and new.get("id", old["id"]) != old["id"] and ("pmid" in new) == ("pmid" in old):
        return {name: value for name, value in (old | new).items() if name != "deleted"}  # its successor
    superseded = (
        new.get("version", 1) < old.get("version", 1)
        or alias_of(new.get("id", "")) in (*old.get("secondary_ids", ()), *old.get("xrefs", ()))
        or ("pmid" in old and new.get("pmid") != old["pmid"])
    )
    return new | old if superseded else old | new


def _title(record: Record) -> str:
    return str(record.get("title") or record.get("name", ""))


def _flag(record: Record) -> str:
    return next((flag for flag in ("retracted", "deleted") if record.get(flag)), "")
