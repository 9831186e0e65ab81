"""What changed between two models, AND by AND."""

from collections.abc import Iterator

import polars as pl

from biocurate.rules import Annotation, Clause, Condition, Model

# Relearning on slightly different data moves every score a little; smaller moves are not reported.
MIN_SCORE_CHANGE = 0.005

_SCHEMA = {
    **dict.fromkeys(("change", "rule", "kind", "annotation", "conditions", "detail"), pl.String),
    **dict.fromkeys(("old_score", "new_score"), pl.Float64),
    **dict.fromkeys(("old_support", "new_support"), pl.Int64),
}
# The annotation, whether it rests on an annotator's EC number, and the conditions in no order.
_Key = tuple[Annotation, bool, frozenset[Condition]]


def diff_models(old: Model, new: Model) -> pl.DataFrame:
    """One row for each AND that was `added`, `removed` or `changed`, sorted by annotation."""
    before, after = _clauses(old), _clauses(new)
    annotations_before, annotations_after = ({key[0] for key in each} for each in (before, after))
    rows = []
    for key in before.keys() | after.keys():
        annotation = key[0]
        id, clause = after.get(key) or before[key]
        was, now = (each[key][1] if key in each else Clause(()) for each in (before, after))
        if key not in before:
            change, details = "added", ["new AND" if annotation in annotations_before else "new annotation"]
        elif key not in after:
            change, details = (
                "removed",
                ["AND gone" if annotation in annotations_after else "annotation gone"],
            )
        else:
            change, details = "changed", list(_changes(was, now, old.min_score, new.min_score))
        if details:
            facts = (was.score, now.score, was.support, now.support)
            rows.append((change, id, *annotation, str(clause), ", ".join(details), *facts))
    return pl.DataFrame(rows, _SCHEMA, orient="row").sort(
        "kind", "annotation", "change", "conditions", "rule"
    )


def _clauses(model: Model) -> dict[_Key, tuple[str, Clause]]:
    return {
        (annotation, from_ec, frozenset(map(_unordered, clause.conditions))): (rule.id, clause)
        for from_ec, rules in ((False, model.rules), (True, model.ec_rules))
        for rule in rules
        for annotation in rule.annotations
        for clause in rule.clauses
    }


def _unordered(condition: Condition) -> Condition:
    return (
        condition._replace(values=tuple(sorted(condition.values))) if len(condition.values) > 1 else condition
    )


def _changes(was: Clause, now: Clause, old_threshold: float, new_threshold: float) -> Iterator[str]:
    applied_before, applied_now = was.reaches(old_threshold), now.reaches(new_threshold)
    if applied_before != applied_now:
        yield "now applied" if applied_now else "no longer applied"
    if was.score is None or now.score is None:
        yield from ["score"] if was.score != now.score else []
    elif abs(was.score - now.score) >= MIN_SCORE_CHANGE:
        yield "score"
    if was.support != now.support:
        yield "support"
