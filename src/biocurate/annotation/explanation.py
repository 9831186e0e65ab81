"""Why a protein got its calls, and which rules it only just missed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from biocurate.annotation.calls import Caller
from biocurate.matching import Matcher
from biocurate.rules import Clause, Condition, Model, Rule

# In the order in which they are shown.
STATUSES = {
    "called": "Called",
    "implied": "Fired, but a more specific call says the same",
    "vetoed": "Fired, but a curator rejected it for this protein",
    "low_score": "Fired, but scores too low to be called",
    "near": "Nearly fired",
}
_SCHEMA = {
    **dict.fromkeys(("protein", "source", "status", "kind", "annotation", "rule", "conditions"), pl.String),
    "score": pl.Float64,
    "support": pl.Int64,
    "confidence": pl.Float64,
    **dict.fromkeys(("unmet", "examples", "counter_examples", "lacks"), pl.String),
}
_SHOWN_ANNOTATIONS = 8
_SHOWN_CLAUSES = 3


@dataclass(frozen=True)
class Explanation:
    """`table` has a row for each AND that fired or failed on one condition; `str()` reads as prose.

    `unmet` is the condition that failed, and `lacks` the signatures that all the AND's supporters
    have and this protein has not.
    """

    proteins: pl.DataFrame
    table: pl.DataFrame
    names: Mapping[str, str]

    def __str__(self) -> str:
        return "\n\n".join("\n".join(self._protein(each)) for each in self.proteins.iter_rows(named=True))

    def _protein(self, protein: dict[str, Any]) -> Iterator[str]:
        lineage = protein["lineage_ids"]
        yield f"{protein['id']} in {protein['source']}" + (f": {protein['name']}" if protein["name"] else "")
        yield f"  Organism: {self._named(f'taxon:{lineage[-1]}') if lineage else 'not known (give --taxon)'}"
        yield f"  Signatures: {' '.join(protein['interpro'] + protein['signatures']) or 'none'}"
        rows = self.table.filter(protein=protein["id"], source=protein["source"])
        if protein["foreign"]:
            yield "\n  No calls: the model was not learned from organisms of this kind."
        elif "called" not in rows["status"]:
            yield "\n  No calls." if rows.height else "\n  No calls: no rule rests on what this protein has."
        for (status,), section in rows.group_by("status", maintain_order=True):
            yield f"\n  {STATUSES[str(status)]}:"
            groups = section.partition_by("kind", "annotation", maintain_order=True)
            shown = groups if status == "called" else groups[:_SHOWN_ANNOTATIONS]
            for group in shown:
                yield from self._annotation(group)
            if len(shown) < len(groups):
                yield f"    and {len(groups) - len(shown)} more (--format tsv lists all)"

    def _annotation(self, clauses: pl.DataFrame) -> Iterator[str]:
        first = clauses.row(0, named=True)
        yield f"    {first['kind']}: {first['annotation']}  [rule {first['rule']}]"
        for number, clause in enumerate(clauses.head(_SHOWN_CLAUSES).iter_rows(named=True)):
            yield f"      {'or' if number else 'if'} {self._named(clause['conditions'], ' and ')}"
            facts = [
                f"{key} {round(clause[key], 3)}" for key in ("score", "support", "confidence") if clause[key]
            ]
            details = {
                "not met: ": self._named(clause["unmet"]),
                "": ", ".join(facts),
                "learned from: ": clause["examples"],
                "counter-examples: ": clause["counter_examples"],
                "lacks what all its supporters also have: ": self._named(clause["lacks"]),
            }
            yield from (f"         {label}{text}" for label, text in details.items() if text)
        if clauses.height > _SHOWN_CLAUSES:
            yield f"      and {clauses.height - _SHOWN_CLAUSES} more"

    def _named(self, conditions: str | None, joint: str = ", ") -> str:
        def named(condition: str) -> str:
            name = self.names.get(condition.removeprefix("!").removeprefix("taxon:"))
            return condition.replace("!", "not ", 1) + (f" ({name})" if name else "")

        if not conditions or '"' in conditions:  # quoted keywords are their own names
            return conditions or ""
        return joint.join(map(named, conditions.split()))


def explain_proteins(model: Model, caller: Caller, proteins: pl.DataFrame) -> pl.DataFrame:
    """The table of an `Explanation`, for placed proteins."""
    usable = proteins.filter(~pl.col("foreign"))
    called = set(caller.call(usable).select("row", "kind", "annotation").iter_rows())
    sure = {(rule.id, clause) for rule in (*caller.rules, *caller.ec_rules) for clause in rule.clauses}
    met = _conditions_met((*model.rules, *model.ec_rules), model, usable)
    rows = []
    for row, protein in enumerate(usable.iter_rows(named=True)):
        for rule, clause, unmet in _close(
            model.rules + (() if protein["interpro"] else model.ec_rules), met[row]
        ):
            lacks = sorted(set(clause.shared) - {*protein["interpro"], *protein["signatures"]})
            for kind, value in rule.annotations:
                if unmet:
                    status = "near"
                elif value in model.vetoed.get(protein["id"], ()):
                    status = "vetoed"
                elif (rule.id, clause) not in sure:
                    status = "low_score"
                else:
                    status = "called" if (row, kind, value) in called else "implied"
                lists = (map(str, unmet), clause.examples, clause.counter_examples, lacks)
                rows.append(
                    (
                        *(protein["id"], protein["source"], status, kind, value, rule.id, str(clause)),
                        *(clause.score, clause.support, clause.confidence),
                        *(" ".join(items) or None for items in lists),
                    )
                )
    table = pl.DataFrame(rows, schema=_SCHEMA, orient="row")
    # Other ways to an annotation that was called anyway are no near misses.
    same = ["protein", "source", "kind", "annotation"]
    fired = pl.col("status").is_in(["called", "implied"])
    table = table.filter(fired | ~fired.any().over(same))
    order = pl.col("status").cast(pl.Enum(list(STATUSES)))
    other = pl.col("kind") != "pathway"
    return table.sort(
        "source", "protein", order, other, -pl.col("score"), nulls_last=True, maintain_order=True
    )


def _conditions_met(rules: Sequence[Rule], model: Model, proteins: pl.DataFrame) -> list[set[Condition]]:
    """For each protein, the conditions that it meets, found by matching each as a rule of its own."""
    conditions = list({each: None for rule in rules for clause in rule.clauses for each in clause.conditions})
    singles = [Rule("", (Clause((condition,)),), ()) for condition in conditions]
    met: list[set[Condition]] = [set() for _ in range(proteins.height)]
    for row, number in Matcher(singles, model.broader).match(proteins).select("row", "rule").iter_rows():
        met[row].add(conditions[number])
    return met


def _close(rules: Sequence[Rule], met: set[Condition]) -> Iterator[tuple[Rule, Clause, list[Condition]]]:
    """The ANDs that hold, or fail on one condition while resting on more than the protein's taxon."""
    telling = {each for each in met if not each.negated and each.field not in ("taxon", "fragment")}
    for rule in rules:
        for clause in rule.clauses:
            unmet = [condition for condition in clause.conditions if condition not in met]
            if not unmet or (len(unmet) == 1 and not telling.isdisjoint(clause.conditions)):
                yield rule, clause, unmet
