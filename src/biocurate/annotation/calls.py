"""From a model and proteins to calls: one per protein and annotation, with its reason."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from biocurate.matching import Matcher
from biocurate.rules import Annotation, Model, Rule
from biocurate.vocab.hierarchy import ancestors

AUTOMATIC_EVIDENCE = "ECO:0000256"  # a match to a sequence model, used in an automatic assertion

CALL_COLUMNS = (
    *("protein", "kind", "annotation", "score", "rule", "matched", "source"),
    *("basis", "partial", "support", "examples", "counter_examples", "evidence_code"),
)
_OUTCOMES = {
    "rule": pl.UInt32,
    "clause": pl.UInt32,
    "rule_id": pl.String,
    "kind": pl.String,
    "annotation": pl.String,
    "score": pl.Float64,
    "support": pl.Int64,
    "examples": pl.String,
    "counter_examples": pl.String,
}


class Caller:
    """Makes the calls of `kinds` (None: all) that score at least `min_score` (None: the model's own).

    With `every_rule` it gives a row for each rule that fires, as UniFIRE does, and keeps parents.
    """

    def __init__(
        self,
        model: Model,
        kinds: Collection[str] | None = ("pathway",),
        min_score: float | None = None,
        every_rule: bool = False,
    ) -> None:
        threshold = model.min_score if min_score is None else min_score
        self.rules = _usable(model.rules, kinds, threshold)
        self.ec_rules = _usable(model.ec_rules, kinds, threshold)
        self._every_rule = every_rule
        vetoed = [(protein, each) for protein, annotations in model.vetoed.items() for each in annotations]
        self._vetoed = pl.DataFrame(vetoed, {"protein": pl.String, "annotation": pl.String}, orient="row")
        self._routes = {
            basis: (Matcher(rules, model.broader), _outcomes(rules))
            for basis, rules in (("signatures", self.rules), ("ec", self.ec_rules))
            if rules or basis == "signatures"
        }
        known = {annotation for rule in (*model.rules, *model.ec_rules) for annotation in rule.annotations}
        self._parents = _parents(known, model.broader)
        self._general = self._parents.filter(kind="pathway")["parent"].unique().implode()

    @property
    def columns(self) -> list[str]:
        return sorted(self.tested | {"id", "source", "interpro"})

    @property
    def tested(self) -> set[str]:
        """The protein columns that the rules look at."""
        return {column for matcher, _ in self._routes.values() for column in matcher.columns}

    def call(self, proteins: pl.DataFrame) -> pl.DataFrame:
        """The calls for placed `proteins`, in their order and best first; `row` indexes the proteins."""
        hits = pl.concat(self._hits(proteins, basis) for basis in self._routes)
        hits = hits.with_columns(protein=proteins["id"].gather(hits["row"]))
        if self._vetoed.height:
            hits = hits.join(self._vetoed, on=self._vetoed.columns, how="anti")
        same = ["row", "kind", "annotation", *(["rule_id"] if self._every_rule else [])]
        order = ["row", "score", "support", "kind", "annotation", "rule", "clause"]
        calls = hits.sort(order, descending=[name in ("score", "support") for name in order], nulls_last=True)
        calls = calls.unique(same, keep="first", maintain_order=True)
        if not self._every_rule:
            implied = calls.join(self._parents, on=["kind", "annotation"])
            implied = implied.select("row", "kind", annotation="parent")
            calls = calls.join(implied, on=same, how="anti", maintain_order="left")
        return calls.with_columns(
            source=proteins["source"].gather(calls["row"]),
            rule="rule_id",
            partial=(pl.col("kind") == "pathway") & pl.col("annotation").is_in(self._general),
            evidence_code=pl.lit(AUTOMATIC_EVIDENCE),
        ).select("row", *CALL_COLUMNS)

    def _hits(self, proteins: pl.DataFrame, basis: str) -> pl.DataFrame:
        matcher, outcomes = self._routes[basis]
        if basis == "ec":
            rows = (proteins["interpro"].list.len() == 0).arg_true()
            hits = matcher.match(proteins.select("id", *matcher.columns)[rows])
            hits = hits.with_columns(row=rows.gather(hits["row"]))
        else:
            hits = matcher.match(proteins)
        return hits.join(outcomes, on=["rule", "clause"]).with_columns(basis=pl.lit(basis))


def _usable(rules: Sequence[Rule], kinds: Collection[str] | None, min_score: float) -> list[Rule]:
    """The rules, cut down to the annotations of `kinds` and the ANDs that score well enough."""
    usable = []
    for rule in rules:
        annotations = tuple(each for each in rule.annotations if kinds is None or each.kind in kinds)
        clauses = tuple(each for each in rule.clauses if each.reaches(min_score))
        if annotations and clauses:
            usable.append(Rule(rule.id, clauses, annotations))
    return usable


def _outcomes(rules: Sequence[Rule]) -> pl.DataFrame:
    rows = [
        (
            *(r, c, rule.id, *annotation, clause.score, clause.support),
            *(" ".join(clause.examples) or None, " ".join(clause.counter_examples) or None),
        )
        for r, rule in enumerate(rules)
        for c, clause in enumerate(rule.clauses)
        for annotation in rule.annotations
    ]
    return pl.DataFrame(rows, schema=_OUTCOMES, orient="row")


def _parents(annotations: Collection[Annotation], broader: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    rows = [
        (kind, value, parent)
        for kind, value in annotations
        for parent in (*ancestors(kind, value), *broader.get(value, ()))
        if parent != value
    ]
    return pl.DataFrame(rows, schema=dict.fromkeys(("kind", "annotation", "parent"), pl.String), orient="row")
