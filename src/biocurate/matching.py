"""The one matcher: which ANDs of which rules each protein meets."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from biocurate.rules import Condition, Rule

Term = tuple[str, str]  # a field and one of its values

_COLUMNS = {
    "interpro": "interpro",
    "signature": "signatures",
    "ec": "ec",
    "keyword": "keywords",
    "go": "go",
    "taxon": "lineage_ids",
    "deepest_taxon": "lineage_ids",
    "fragment": "fragment",
}
# Fields in the order in which they narrow the search.
_SELECTIVITY = {
    field: place for place, field in enumerate(("signature", "ec", "keyword", "go", "taxon", "fragment"))
}
_EVERY_PROTEIN = ("any", "")
_INDEX = pl.UInt32
_MATCHES: dict[str, type[pl.DataType]] = {
    "row": _INDEX,
    "rule": _INDEX,
    "clause": _INDEX,
    "matched": pl.String,
}


class Matcher:
    """Applies rules to frames of proteins whose `lineage_ids` are complete.

    `broader` gives all ancestors of a keyword or GO id, so that descendants count. Where it also gives
    those of a negated taxon, an organism placed no deeper than one of them does not meet the condition,
    since it may belong to that taxon. Nor does an organism with no lineage.
    """

    def __init__(self, rules: Sequence[Rule], broader: Mapping[str, Sequence[str]] | None = None) -> None:
        broader = broader or {}
        places = [(r, c) for r, rule in enumerate(rules) for c in range(len(rule.clauses))]
        clauses = [rules[r].clauses[c] for r, c in places]
        uses = Counter(condition for clause in clauses for condition in clause.conditions)

        ids: dict[Term, int] = {}
        options = []
        terms_of: dict[Condition | None, list[int]] = {}
        checks = {condition: number for number, condition in enumerate(uses)}
        for condition, check in checks.items():
            own = [
                (check, ids.setdefault(term, len(ids)), text) for term, text in _options(condition, broader)
            ]
            terms_of[condition] = [term for _, term, _ in own]
            options += own
        costs = {each: (_SELECTIVITY[each.field], count) for each, count in uses.items() if not each.negated}
        chosen = [
            min(filter(costs.get, each.conditions), key=costs.__getitem__, default=None) for each in clauses
        ]
        if None in chosen:
            terms_of[None] = [ids.setdefault(_EVERY_PROTEIN, len(ids))]
        anchors = [(number, term) for number, anchor in enumerate(chosen) for term in terms_of[anchor]]

        self._places = _frame(places, rule=_INDEX, clause=_INDEX).with_row_index("and")
        self._anchors = _frame(anchors, **{"and": _INDEX, "term": _INDEX})
        self._options = _frame(options, check=_INDEX, term=_INDEX, text=pl.String)
        self._checks = _frame(
            [
                (number, place, checks[condition], str(condition) if condition.negated else None)
                for number, clause in enumerate(clauses)
                for place, condition in enumerate(clause.conditions)
            ],
            **{"and": _INDEX, "place": _INDEX, "check": _INDEX, "negation": pl.String},
        )
        terms = _frame(list(_spellings(ids, broader)), field=pl.String, value=pl.String, term=_INDEX)
        self._terms = {str(field): part.drop("field") for (field,), part in terms.group_by("field")}
        anchored = set(self._anchors["term"])
        self._anchor_fields = {field for (field, _), number in ids.items() if number in anchored}

    @property
    def columns(self) -> list[str]:
        """The protein columns that these rules look at."""
        return sorted({_COLUMNS[field] for field in self._terms if field in _COLUMNS})

    def match(self, proteins: pl.DataFrame) -> pl.DataFrame:
        """One row for each protein and AND that it meets: `row`, `rule`, `clause` (indices) and `matched`."""
        if proteins.is_empty():
            return _frame([], **_MATCHES)
        rows = proteins.with_row_index("row").select("row", *self.columns)
        # Each AND is looked up by its most selective condition, and only those finds are checked in full.
        held = self._held(rows, self._anchor_fields)
        tried = held.join(self._anchors, on="term").select("row", "and").unique()
        others = self._held(rows.join(tried, on="row", how="semi"), set(self._terms) - self._anchor_fields)
        found = pl.concat([held, others]).lazy()
        checks = tried.lazy().join(self._checks.lazy(), on="and")
        met = (
            checks.select("row", "check")
            .join(self._options.lazy(), on="check")
            .join(found, on=["row", "term"], how="semi")
            .group_by("row", "check")
            .agg(pl.col("text").min())
        )
        passed = (
            checks.join(met, on=["row", "check"], how="left")
            .sort("place")
            .group_by("row", "and")
            .agg(
                holds=(pl.col("text").is_null() != pl.col("negation").is_null()).all(),
                matched=pl.coalesce("negation", "text"),
            )
            .filter("holds")
        )
        return (
            passed.join(self._places.lazy(), on="and")
            .select("row", "rule", "clause", pl.col("matched").list.join(" "))
            .sort("row", "rule", "clause")
            .collect()
        )

    def _held(self, rows: pl.DataFrame, fields: set[str]) -> pl.DataFrame:
        """The rules' terms that each protein has, in `fields`."""
        parts = [pl.DataFrame(schema={"row": _INDEX, "term": _INDEX})]
        for field in fields:
            for values in _values(field):
                flat = rows.select("row", value=values)
                if flat.schema["value"] != pl.String:
                    flat = flat.explode("value")
                if field == "keyword":
                    flat = flat.with_columns(pl.col("value").str.to_lowercase())
                parts.append(flat.join(self._terms[field], on="value").select("row", "term"))
        return pl.concat(parts)


def _frame(rows: Sequence[tuple[object, ...]], **schema: type[pl.DataType]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=schema, orient="row")


def _values(field: str) -> list[pl.Expr]:
    """Where a protein keeps its values of `field`, as text or lists of text."""
    if field == "ec":
        levels = (rf"^((?:[^.]+\.){{{dots}}}[^.]+)" for dots in range(4))
        return [pl.col("ec").list.eval(pl.element().str.extract(level)) for level in levels]
    if field == "deepest_taxon":
        return [pl.col("lineage_ids").list.last().fill_null("")]
    if field == "fragment":
        return [pl.when("fragment").then(pl.lit(""))]
    return [pl.col(_COLUMNS[field]) if field in _COLUMNS else pl.lit("")]


def _key(field: str, value: str) -> str:
    return value.rstrip(".-") if field == "ec" else value.lower() if field == "keyword" else value


def _options(condition: Condition, broader: Mapping[str, Sequence[str]]) -> Iterator[tuple[Term, str]]:
    """The terms that meet a condition, or break a negated one, each with its text."""
    field = condition.field
    for value in condition.values or [""]:
        place = "interpro" if field == "signature" and value.startswith("IPR") else field
        yield (place, _key(field, value)), str(Condition(field, (value,)))
        if field == "taxon" and condition.negated:
            yield from ((("deepest_taxon", above), "") for above in ("", *broader.get(value, ())))


def _spellings(
    ids: Mapping[Term, int], broader: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, str, int]]:
    """Each value that a protein may have, with a term that it stands for: itself, or an ancestor."""
    yield from ((field, value, number) for (field, value), number in ids.items())
    for field in {"keyword", "go"} & {field for field, _ in ids}:
        for value, ancestors in broader.items():
            for ancestor in ancestors:
                if (number := ids.get((field, _key(field, ancestor)))) is not None:
                    yield field, _key(field, value), number
