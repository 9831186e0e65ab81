"""Whether an arriving record is one that a project has, and what the two make together."""

import hashlib
import math
import re
import sqlite3
from typing import Any, NamedTuple

import orjson

from biocurate.project.store import alias_of

Record = dict[str, Any]

_ROW_NUMBER = re.compile(r"\d{1,4}")
_SHARED_WORDS = 0.25  # of the shorter text: less than any revision keeps, more than most strangers share


class Arrival(NamedTuple):
    id: str
    names: set[str]  # identify it
    shared: set[str]  # may also be another item's: a split entry leaves its accession to each part
    record: Record


def arrival_of(row: Record) -> Arrival:
    record = {name: value for name, value in row.items() if value or (value == 0 and name == "reviewed")}
    names = {alias_of(record[field]) for field in ("id", "pmid", "pmcid", "doi") if field in record}
    shared = {*record.get("secondary_ids", ()), *record.get("xrefs", ())} - names
    return Arrival(record["id"], names, shared, record)


def record_of(row: sqlite3.Row) -> Record:
    record: Record = orjson.loads(row["record"] or "{}")
    return record


def pmid_of(row: sqlite3.Row) -> str | None:
    return record_of(row).get("pmid")


def reuses_id(row: sqlite3.Row, arrival: Arrival) -> bool:
    """Files that each number their papers from 1 give one id to different papers."""
    old, new = record_of(row), arrival.record
    if "pmid" in new or row["id"] != arrival.id or row["kind"] != "papers" or row["title"] == title_of(new):
        return False
    if "doi" in old and "doi" in new:
        return alias_of(new["doi"]) not in (alias_of(old["doi"]), alias_of(arrival.id))
    fewer, more = sorted((_words(old), _words(new)), key=len)
    return bool(_ROW_NUMBER.fullmatch(arrival.id)) and len(fewer & more) < _SHARED_WORDS * len(fewer)


def renamed(arrival: Arrival) -> Arrival:
    """The arrival under an id of its own, which is the same whenever it comes again."""
    digest = hashlib.blake2b(title_of(arrival.record).encode(), digest_size=4).hexdigest()
    return arrival_of(arrival.record | {"id": arrival.record.get("doi", f"{arrival.id}-{digest}")})


def _words(paper: Record) -> set[str]:
    """Short words are left out, since any two texts share them."""
    return set(re.findall(r"\w{6,}", f"{title_of(paper)} {paper.get('abstract', '')}".casefold()))


def is_another_paper(row: sqlite3.Row, arrival: Arrival) -> bool:
    """Chapters, errata and meeting abstracts share DOIs, but have PMIDs and titles of their own."""
    pmid = arrival.record.get("pmid")
    if not pmid or row["alias"] == pmid or pmid_of(row) in (None, pmid):
        return False
    return bool(row["title"].casefold() != title_of(arrival.record).casefold())


def combine(old: Record, new: Record) -> Record:
    """The later record's fields, and the earlier one's where it has none."""
    if old.get("rule") != new.get("rule"):  # a call must not show another rule's examples
        return new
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


def title_of(record: Record) -> str:
    return str(record.get("title") or record.get("name", ""))


def flag_of(record: Record) -> str:
    if record.get("retracted") or "Retracted Publication" in record.get("publication_types", ()):
        return "retracted"
    return "deleted" if record.get("deleted") else ""
