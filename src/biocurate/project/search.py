"""Pages of items and of decisions, filtered and searched."""

import re
import sqlite3
from dataclasses import dataclass

from biocurate.errors import UsageError
from biocurate.project.decisions import DISPUTED, OPINIONS
from biocurate.project.states import FILTERS, ITEMS
from biocurate.project.store import Store

PAGE_SIZE = 50
MAX_TERMS = 20

ORDERS = {
    "best": "s.score DESC, s.place, i.item",
    "novel": "s.likely DESC, CASE WHEN s.likely THEN s.novelty END DESC, s.score DESC, i.item",
    "newest": "i.item DESC",
}


@dataclass(frozen=True)
class Page:
    rows: list[sqlite3.Row]
    total: int
    number: int

    @property
    def last(self) -> int:
        return max((self.total + PAGE_SIZE - 1) // PAGE_SIZE, 1)


def terms(query: str) -> list[str]:
    """The words and "quoted phrases" of a search."""
    return [
        phrase or word for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', query.replace("\0", "\ufffd"))
    ]


def find_items(
    store: Store, kind: str, *, query: str = "", show: str = "waiting", order: str = "best", page: int = 1
) -> Page:
    """The items that pass the filter `show`, and have each term of `query` in their record, id or notes."""
    if show not in FILTERS or order not in ORDERS:
        raise UsageError(f"show one of {', '.join(FILTERS)}, in the order {' or '.join(ORDERS)}")
    wanted = terms(query)
    if len(wanted) > MAX_TERMS:
        raise UsageError(f"a search may have {MAX_TERMS} words")
    parameters = {"kind": kind}
    tests = ["i.kind = :kind", FILTERS[show]]
    for number, term in enumerate(wanted):
        parameters |= {f"like{number}": _loose_pattern(term), f"glob{number}": _exact_pattern(term)}
        tests.append(
            f"""(i.id GLOB :glob{number}
            OR i.item IN (SELECT item FROM decisions WHERE note GLOB :glob{number})
            OR EXISTS (SELECT 1 FROM records c WHERE c.item = i.item AND record LIKE :like{number}
                AND EXISTS (SELECT 1 FROM json_tree(record) WHERE atom GLOB :glob{number})))"""
        )
    with store.reading():
        found = f"SELECT i.item FROM {ITEMS} WHERE {' AND '.join(tests)} ORDER BY {ORDERS[order]}"
        items = store.execute(found, parameters).fetchall()
        rows = store.execute(
            f"""SELECT i.*, d.label, d.curator, d.note, s.score, s.novelty, s.reasons, s.expired,
                r.calibrated, CASE WHEN i.item IN {DISPUTED} THEN (
                    SELECT group_concat(curator || ': ' || label, ', ') FROM {OPINIONS} WHERE item = i.item
                ) END AS dispute
            FROM {ITEMS} WHERE i.item IN (SELECT value FROM json_each(?)) ORDER BY {ORDERS[order]}""",
            [str([item for (item,) in items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]])],
        ).fetchall()
    return Page(rows, len(items), page)


def find_decisions(store: Store, kind: str, *, curator: str = "", page: int = 1) -> Page:
    """Decisions, newest first, each marked as `undone`, `current` or neither."""
    chosen = """FROM decisions d CROSS JOIN items i USING (item)
        WHERE i.kind = :kind AND d.undoes IS NULL AND :curator IN ('', d.curator)"""
    parameters = {"kind": kind, "curator": curator, "skip": (page - 1) * PAGE_SIZE}
    rows = store.execute(
        f"""SELECT d.*, i.id, i.title, i.flag, i.decision IS d.decision AS current,
            EXISTS (SELECT 1 FROM decisions u WHERE u.undoes = d.decision) AS undone,
            i.item IN {DISPUTED} AS disputed
        {chosen} ORDER BY d.decision DESC LIMIT {PAGE_SIZE} OFFSET :skip""",
        parameters,
    ).fetchall()
    return Page(rows, store.value(f"SELECT count(*) {chosen}", parameters), page)


def _loose_pattern(term: str) -> str:
    """For a quick first pass over raw JSON, in which LIKE knows the cases of ASCII letters only."""
    return f"%{re.sub(r'[^A-Za-z0-9 .+-]+', '%', term)}%"


def _exact_pattern(term: str) -> str:
    either_case = (c if c in "]^" else f"[{c}{c.swapcase()[0]}]" for c in term)
    return f"*{''.join(either_case)}*"
