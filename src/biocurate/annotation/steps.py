"""Why a step without a call is either not detected or unknown.

A step is not detected only if the model would probably have found it in this input, and nothing comes close.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from functools import lru_cache

import polars as pl

from biocurate.annotation.scans import Scan
from biocurate.matching import Matcher
from biocurate.rules import Annotation, Clause, Condition, Model, Rule
from biocurate.tables import ANNOTATION_COLUMNS
from biocurate.vocab.hierarchy import split_pathway

# Rules from fewer proteins than this know one form of an enzyme at best.
MIN_SUPPORT = 5
# The share of a step's known proteins that its rules must find.
MIN_REACH = 0.75
SMALLEST_GENOME = 150  # proteins
MIN_COMPLETENESS = 50  # per cent; below it, a gene is more often missing from the assembly than in it


class Reason(StrEnum):
    """What stands behind a step's status. All but the first two make it unknown."""

    FOUND = "found"
    NOT_DETECTED = "not detected"
    CANDIDATE = "a protein comes close, but not close enough for a call"
    SCAN = "the scan lacked analyses that its rules rest on"
    TAXON = "its rules are for other taxa, or need a taxon"
    NARROW = "its rules are too narrow or unsure for their silence to count"
    NO_RULE = "the model has no rule for it"
    SPARSE = "the input has almost no signatures or EC numbers"
    FRAGMENT = "the input is too small a part of a genome"


REASONS = pl.Enum([reason.value for reason in Reason])


class StepJudge:
    """Knows every step of every route that a model names, and what its rules can tell of each."""

    def __init__(self, model: Model, min_score: float) -> None:
        self._min_score = min_score
        self._broader = model.broader
        self._clauses = {"signatures": _by_label(model.rules), "ec": _by_label(model.ec_rules)}
        self._coverage = {
            "signatures": model.about.get("coverage", {}),
            "ec": model.about.get("ec_coverage", {}),
        }
        labels = {label for table in (*self._clauses.values(), *self._coverage.values()) for label in table}
        self.labels = _describe(labels)
        self.steps = _all_steps(self.labels)
        self._labels_of: dict[tuple[str, int], list[str]] = defaultdict(list)
        numbered = self.labels.filter(pl.col("step").is_not_null() & ~pl.col("regulation"))
        for label, route, step in numbered.select("annotation", "route", "step").iter_rows():
            self._labels_of[route, step].append(label)
        clauses = [clause for group in self._clauses["signatures"].values() for clause in group]
        self._signatures = {
            value for each in clauses for value in (*_values(each, "signature"), *each.shared)
        }
        fields = {condition.field for each in clauses for condition in each.conditions}
        self.columns = [column for kind, column in ANNOTATION_COLUMNS.items() if kind in fields]
        self._probes = lru_cache(maxsize=8)(self._build_probes)

    def judge(
        self, proteins: pl.DataFrame, scan: Scan, lineage: Collection[str], unfit: Reason | None
    ) -> tuple[pl.Series, pl.DataFrame]:
        """The reason for each of `steps` should it have no call, and near misses as `protein`, `annotation`."""
        hidden = frozenset(each for each in self._signatures if not scan.could_show(each))
        reasons = [
            unfit or self._reason(self._labels_of.get(step, ()), scan.basis, hidden, set(lineage))
            for step in self.steps.select("route", "step").iter_rows()
        ]
        matcher, labels = self._probes(scan.basis, hidden)
        hits = matcher.match(proteins)
        near = pl.DataFrame({"protein": proteins["id"][hits["row"]], "annotation": labels[hits["rule"]]})
        return pl.Series("reason", [reason.value for reason in reasons], dtype=REASONS), near

    def unfit(self, scan: Scan, completeness: float | None) -> Reason | None:
        """Why nothing at all can be called absent from this input, if that is so."""
        if scan.sparse:
            return Reason.SPARSE
        if completeness is not None:
            return Reason.FRAGMENT if completeness < MIN_COMPLETENESS else None
        # A model of a few pathways may rightly be put to a gene cluster or a plasmid.
        return Reason.FRAGMENT if scan.proteins < min(SMALLEST_GENOME, self.steps.height // 10) else None

    def _reason(self, labels: Sequence[str], basis: str, hidden: frozenset[str], lineage: set[str]) -> Reason:
        clauses = [clause for label in labels for clause in self._clauses[basis].get(label, ())]
        if not clauses:
            return Reason.NO_RULE
        trusted = [each for each in clauses if each.score is None or each.score >= self._min_score]
        if not self._reach(trusted, labels, basis):
            return Reason.NARROW
        fitting = [each for each in trusted if _fits(each, lineage)]
        if not self._reach(fitting, labels, basis):
            return Reason.TAXON
        if not self._reach([each for each in fitting if _probe(each, hidden)], labels, basis):
            return Reason.SCAN
        return Reason.NOT_DETECTED

    def _reach(self, clauses: Sequence[Clause], labels: Sequence[str], basis: str) -> bool:
        """Whether these clauses would find most of the step's proteins."""
        every = [clause for label in labels for clause in self._clauses[basis].get(label, ())]
        if any(clause.support is None for clause in every):  # imported rules: nothing says which matter most
            return bool(clauses) and all(clause in clauses or _values(clause, "taxon") for clause in every)
        known = sum(self._coverage[basis].get(label, [0])[0] for label in labels)
        known = max(known, *(clause.support or 0 for clause in every))
        return _supporters(clauses) >= max(MIN_SUPPORT, MIN_REACH * known)

    def _build_probes(self, basis: str, hidden: frozenset[str]) -> tuple[Matcher, pl.Series]:
        labelled = {
            label: tuple({probe for clause in clauses if (probe := _probe(clause, hidden))})
            for label, clauses in self._clauses[basis].items()
        }
        rules = [Rule(label, probes, (Annotation("pathway", label),)) for label, probes in labelled.items()]
        return Matcher(rules, self._broader), pl.Series(list(labelled), dtype=pl.String)


def _supporters(clauses: Iterable[Clause]) -> int:
    """At least how many proteins these clauses cover: those with no example in common count apart."""
    total, seen = 0, set[str]()
    for clause in sorted(clauses, key=lambda each: -(each.support or 0)):
        if not total or (clause.examples and seen.isdisjoint(clause.examples)):
            total += clause.support or 0
        seen.update(clause.examples)
    return total


def _probe(clause: Clause, hidden: frozenset[str]) -> Clause | None:
    """What a protein that meets `clause` would show in a scan that is blind to `hidden`, if anything."""
    needed = [
        each for each in clause.conditions if not each.negated and each.field not in ("taxon", "fragment")
    ]
    seen = [each for each in needed if hidden.isdisjoint(each.values)]
    if len(seen) < len(needed):
        # Other signatures of all its supporters stand in for those that cannot be seen.
        seen += [Condition("signature", (each,)) for each in clause.shared if each not in hidden]
    return Clause(tuple(seen)) if seen else None


def _fits(clause: Clause, lineage: set[str]) -> bool:
    taxa = (each for each in clause.conditions if each.field == "taxon")
    return all(lineage and lineage.isdisjoint(each.values) == each.negated for each in taxa)


def _values(clause: Clause, field: str) -> list[str]:
    return [value for each in clause.conditions if each.field == field for value in each.values]


def _by_label(rules: Iterable[Rule]) -> dict[str, list[Clause]]:
    clauses = defaultdict(list)
    for rule in rules:
        for kind, label in rule.annotations:
            if kind == "pathway":
                clauses[label].extend(rule.clauses)
    return dict(clauses)


def _describe(labels: Iterable[str]) -> pl.DataFrame:
    texts = dict.fromkeys(("annotation", "group", "route"), pl.String)
    return pl.DataFrame(
        [(label, *split_pathway(label)) for label in sorted(labels)],
        schema={**texts, "step": pl.Int64, "steps": pl.Int64, "regulation": pl.Boolean},
        orient="row",
    )


def _all_steps(labels: pl.DataFrame) -> pl.DataFrame:
    """A row for each step of each route, also for those that no label names."""
    routes = labels.filter(pl.col("step").is_not_null() & ~pl.col("regulation")).group_by("route")
    lengths = routes.agg(steps=pl.max_horizontal("step", "steps").max())
    return (
        lengths.select("route", step=pl.int_ranges(1, pl.col("steps") + 1))
        .explode("step")
        .sort("route", "step")
    )
