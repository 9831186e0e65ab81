"""A comparison as plain text."""

from collections.abc import Iterator, Sequence

from biocurate.annotation.comparison import RELATIONS, Comparison

_LISTED_CONFLICTS = 50


def comparison_lines(result: Comparison, list_conflicts: bool = True) -> Iterator[str]:
    status = [
        (group, entries, f"{pathway:,} ({pathway_share:.2%})", f"{interpro:,} ({interpro_share:.2%})")
        for group, entries, pathway, interpro, pathway_share, interpro_share in result.status.iter_rows()
        if entries
    ]
    yield from _table(("Input", "entries", "with a pathway", "with InterPro"), status)

    coverage, calls = result.coverage, result.calls
    scope = f"{result.section} entries{' of reference proteomes' if result.reference_proteomes else ''}"
    yield from _table(
        (scope, f"{coverage['entries']:,}"),
        [
            ("newly covered: a call, and no pathway before", coverage["newly_covered"]),
            ("already covered: a call, and a pathway before", coverage["already_covered"]),
            ("missed: a pathway, and no call", coverage["missed"]),
        ],
    )
    relations = [relation.replace("_", " ") for relation in RELATIONS]
    yield from _table(
        ("Calls", f"{calls['total']:,}"),
        [
            ("new: on entries without a pathway", calls["new"]),
            *zip(relations, (calls[relation] for relation in RELATIONS), strict=True),
        ],
    )
    yield from _table(("System", "entries", "already covered", "missed", *relations), result.systems.rows())
    yield f"Conflicts: {result.conflicts.height:,}"
    if list_conflicts:
        yield from _conflict_lines(result)


def _conflict_lines(result: Comparison) -> Iterator[str]:
    for each in result.conflicts.head(_LISTED_CONFLICTS).iter_rows(named=True):
        score = "" if each["score"] is None else f", score {each['score']:.2f}"
        beside = ", beside a call that agrees" if each["additional"] else ""
        yield ""
        yield f"{each['protein']}  {each['name']}  [{each['conflict']}{beside}]"
        yield f"  call   {each['annotation']}"
        yield f"         from {each['rule']}: {each['matched']}{score}"
        yield from (f"  entry  {existing}" for existing in each["existing"].split(" | "))
        yield f"         from {each['systems']}"
    if result.conflicts.height > _LISTED_CONFLICTS:
        yield from ("", f"These are the first {_LISTED_CONFLICTS}; -o FILE writes them all.")


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Rows indented under the header, with all columns but the first to the right, then a blank line."""
    lines = [list(header)]
    lines += [
        [f"  {name}", *(f"{c:,}" if isinstance(c, int) else str(c) for c in cells)] for name, *cells in rows
    ]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
    yield ""
