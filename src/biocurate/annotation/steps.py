"""Why a step without a call is either not detected or unknown.

A step is not detected if it has a rule that could have fired in this genome, and no protein comes close.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from functools import cache

import polars as pl

from biocurate.annotation.near_misses import NearMisses, traits_of
from biocurate.annotation.scans import SMALLEST_GENOME, Scan
from biocurate.rules import Clause, Model, Rule
from biocurate.vocab.hierarchy import split_pathway

MIN_COMPLETENESS = 50  # per cent; below it, a gene is more often missing from the assembly than in it


class Reason(StrEnum):
    """What stands behind a step's status. All but the first two make it unknown."""

    FOUND = "found"
    NOT_DETECTED = "not detected"
    CANDIDATE = "a protein comes close, but gets no call"
    SCAN = "the scan lacked analyses that its rules rest on"
    TAXON = "its rules are for other taxa, or need a taxon"
    NARROW = "its rules score too low, or miss most of its known proteins"
    NO_RULE = "the model has no rule for it"
    SPARSE = "the input has almost no signatures or EC numbers"
    FRAGMENT = "the input is too small a part of a genome"


REASONS = pl.Enum([reason.value for reason in Reason])


class StepJudge:
    """Knows every step of every route that a model names, and what its rules can tell of each.

    `folds` are InterPro's homologous superfamilies.
    """

    def __init__(self, model: Model, min_score: float, folds: Collection[str] = ()) -> None:
        self._min_score = min_score
        self._folds = folds
        self._clauses = {"signatures": _by_label(model.rules), "ec": _by_label(model.ec_rules)}
        # By label: its training proteins, and how many of them were found when their genus was held out.
        self._coverage = {
            "signatures": model.about.get("coverage", {}),
            "ec": model.about.get("ec_coverage", {}),
        }
        self.labels = _describe(set().union(*self._clauses.values(), *self._coverage.values()))
        self._steps = _labels_by_step(self.labels)
        self.steps = pl.DataFrame(list(self._steps), {"route": pl.String, "step": pl.Int64}, orient="row")
        self._near = {basis: NearMisses(each, model.broader, folds) for basis, each in self._clauses.items()}
        self.columns = [column for near in self._near.values() for column in near.columns]

        clauses = [clause for table in self._clauses.values() for group in table.values() for clause in group]
        signatures = {value for each in clauses for value in (*_values(each, "signature"), *each.shared)}
        self._signatures = pl.Series(list(signatures), dtype=pl.String)
        self._taxa = {value for each in clauses for value in _values(each, "taxon")}
        self._reasons = cache(self._all_reasons)  # the genomes of one study are mostly scanned alike

    def unfit(self, scan: Scan, completeness: float | None) -> Reason | None:
        """Why nothing at all can be called absent from this input, if that is so."""
        if scan.sparse:
            return Reason.SPARSE
        if completeness is not None:
            return Reason.FRAGMENT if completeness < MIN_COMPLETENESS else None
        # A model of a few pathways may rightly be put to a gene cluster or a plasmid.
        return Reason.FRAGMENT if scan.proteins < SMALLEST_GENOME < len(self._steps) else None

    def judge(
        self, proteins: pl.DataFrame, scan: Scan, lineage: Collection[str], unfit: Reason | None
    ) -> tuple[pl.Series, pl.DataFrame]:
        """The reason for each of `steps` should it have no call, and the near misses."""
        hidden = scan.hidden(self._signatures)
        taxa = frozenset(self._taxa.intersection(lineage)) if lineage else None
        reasons = [unfit.value] * len(self._steps) if unfit else self._reasons(scan.basis, hidden, taxa)
        return pl.Series("reason", reasons, REASONS), self._near[scan.basis].find(proteins, hidden)

    def _all_reasons(self, basis: str, hidden: frozenset[str], taxa: frozenset[str] | None) -> list[str]:
        return [self._reason(labels, basis, hidden, taxa).value for labels in self._steps.values()]

    def _reason(
        self, labels: Sequence[str], basis: str, hidden: frozenset[str], taxa: frozenset[str] | None
    ) -> Reason:
        clauses = [clause for label in labels for clause in self._clauses[basis].get(label, ())]
        counts = [self._coverage[basis][label] for label in labels if label in self._coverage[basis]]
        if not clauses:
            return Reason.NO_RULE
        if not self._adequate(clauses, counts):
            return Reason.NARROW
        fitting = [each for each in clauses if _fits(each, taxa)]
        if not self._adequate(fitting, counts):
            return Reason.TAXON
        # Written rules have no support, so each may be the main one.
        main = max(each.support or 0 for each in fitting)
        testable = [self._testable(each, hidden) for each in fitting if (each.support or 0) == main]
        return Reason.NOT_DETECTED if (any if main else all)(testable) else Reason.SCAN

    def _adequate(self, clauses: Sequence[Clause], counts: Sequence[Sequence[int]]) -> bool:
        """Whether a clause can make a call, and one (or all, on unseen genera) finds half of the step."""
        known, recalled = (sum(each[column] for each in counts) for column in (0, 1))
        found = max([recalled, *(each.support or 0 for each in clauses)])
        return 2 * found >= known and any(each.reaches(self._min_score) for each in clauses)

    def _testable(self, clause: Clause, hidden: frozenset[str]) -> bool:
        """Whether a protein that meets the clause would show: by a call, or by other traits."""
        required = (each.values for each in clause.conditions if not each.negated)
        return all(map(hidden.isdisjoint, required)) or not traits_of(clause, self._folds) <= hidden


def _fits(clause: Clause, taxa: frozenset[str] | None) -> bool:
    conditions = (each for each in clause.conditions if each.field == "taxon")
    return all(taxa is not None and taxa.isdisjoint(each.values) == each.negated for each in conditions)


def _values(clause: Clause, field: str) -> list[str]:
    return [value for each in clause.conditions if each.field == field for value in each.values]


def _by_label(rules: Iterable[Rule]) -> dict[str, list[Clause]]:
    clauses: dict[str, list[Clause]] = defaultdict(list)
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


def _labels_by_step(labels: pl.DataFrame) -> dict[tuple[str, int], list[str]]:
    """Every step of every route, in order. A step may have no label, or two if its route was renumbered."""
    numbered = labels.filter(pl.col("step").is_not_null() & ~pl.col("regulation")).sort("route")
    lengths = numbered.group_by("route", maintain_order=True).agg(pl.max_horizontal("step", "steps").max())
    steps: dict[tuple[str, int], list[str]] = {
        (route, step): [] for route, length in lengths.iter_rows() for step in range(1, length + 1)
    }
    for label, route, step in numbered.select("annotation", "route", "step").iter_rows():
        steps.setdefault((route, step), []).append(label)
    return steps
