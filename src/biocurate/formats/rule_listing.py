"""A model for people to read: as a table, or as text in the manner of the ARBA paper's Table 6."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from biocurate.rules import Clause, Condition, Model, Rule

_SCHEMA = {
    **dict.fromkeys(("rule", "kind", "annotation", "conditions"), pl.String),
    "support": pl.Int64,
    "confidence": pl.Float64,
    "lift": pl.Float64,
    "p_value": pl.String,  # text, because most are too small for a float
    "score": pl.Float64,
    "log10_p": pl.Float64,
    "applied": pl.Boolean,
    **dict.fromkeys(("basis", "names", "examples", "counter_examples"), pl.String),
}
_LONGEST_TABLE = 20
_WIDTH = 110


def rule_table(model: Model) -> pl.DataFrame:
    """One row for each AND and annotation."""
    rows = [
        (
            *(rule.id, *annotation, str(clause), clause.support, clause.confidence, clause.lift),
            *(p_value(clause.log10_p), clause.score, clause.log10_p, clause.reaches(model.min_score), basis),
            "; ".join(model.names[v] for each in clause.conditions for v in each.values if v in model.names)
            or None,
            *(" ".join(clause.examples) or None, " ".join(clause.counter_examples) or None),
        )
        for basis, rules in (("signatures", model.rules), ("ec", model.ec_rules))
        for rule in rules
        for annotation in rule.annotations
        for clause in rule.clauses
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def p_value(log10_p: float | None) -> str | None:
    """Scientific notation to six digits, however small the value is."""
    if log10_p is None or not math.isfinite(log10_p):
        return None
    exponent = math.floor(log10_p)
    mantissa, _, carry = f"{10 ** (log10_p - exponent):.5e}".partition("e")
    return f"{mantissa}e{exponent + int(carry)}"


def listing_lines(model: Model) -> Iterator[str]:
    clauses = [clause for rule in model.rules for clause in rule.clauses]
    yield f"rules: {len(model.rules):,} (ANDs of conditions: {len(clauses):,})"
    if model.domains:
        yield f"for: {', '.join(model.names.get(id, id) for id in model.domains)}"
    if weak := sum(not clause.reaches(model.min_score) for clause in clauses):
        yield f"ANDs that score below {model.min_score:g}, and apply only with a lower --min-score: {weak:,}"
    yield from _about_lines(model.about)
    for rule in model.rules:
        yield from _rule_lines(rule, model)
    if model.ec_rules:
        yield from ("", f"rules from EC numbers, for input without signatures: {len(model.ec_rules):,}")
    for rule in model.ec_rules:
        yield from _rule_lines(rule, model)


def _about_lines(about: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in about.items():
        label = f"{indent}{key.replace('_', ' ')}:"
        if isinstance(value, Mapping):
            if 0 < len(value) <= _LONGEST_TABLE or key == "skipped":
                yield label
                yield from _about_lines(value, f"{indent}  ")
        elif isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
            yield from _about_lines({key: {str(n): item for n, item in enumerate(value, 1)}}, indent)
        elif key == "notes" and isinstance(value, list):
            yield from (line for note in value for line in _about_lines({"note": note}, indent))
        elif value not in (None, "", []):
            text = ", ".join(map(_plain, value)) if isinstance(value, list | tuple) else _plain(value)
            yield from textwrap.wrap(
                f"{label} {text}",
                _WIDTH,
                subsequent_indent=f"{indent}    ",
                break_long_words=False,
                break_on_hyphens=False,
            )


def _plain(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _rule_lines(rule: Rule, model: Model) -> Iterator[str]:
    yield ""
    for kind, value in rule.annotations:
        name = f" ({model.names[value]})" if kind != "pathway" and value in model.names else ""
        yield f"[PREDICT] {kind.upper()}: {value}{name}"
    for number, clause in enumerate(rule.clauses):
        for place, condition in enumerate(clause.conditions):
            opening = "     AND" if place else "  OR" if number else "[IF]"
            yield f"{opening} {_named(condition, model.names)}"
        if measures := ", ".join(_measures(clause, model)):
            yield f"     -> {measures}"
    yield f"[END] {rule.id}"


def _named(condition: Condition, names: Mapping[str, str]) -> str:
    values = [
        f"{Condition(condition.field, (value,))}{f' ({names[value]})' if value in names else ''}"
        for value in condition.values
    ]
    text = f"({' OR '.join(values)})" if len(values) > 1 else values[0] if values else condition.field
    return f"NOT {text}" if condition.negated else text


def _measures(clause: Clause, model: Model) -> Iterator[str]:
    if clause.score is not None:
        yield f"score {clause.score:.3f}{'' if clause.reaches(model.min_score) else ' (not applied)'}"
    if clause.support is not None:
        yield f"support {clause.support}"
    yield from (f"{name} {value:.6g}" for name in ("confidence", "lift") if (value := getattr(clause, name)))
    if p := p_value(clause.log10_p):
        yield f"p {p}"
    if model.about.get("method") == "arba" and (distance := _distance(clause, model.about)):
        yield f"distance {distance:.7f}"


def _distance(clause: Clause, about: Mapping[str, Any]) -> float | None:
    """The paper's distance from the ideal rule, whose four normalised measures are all 1."""
    training = about.get("training")
    proteins = training.get("proteins") if isinstance(training, Mapping) else None
    support, confidence, lift, log10_p = clause.support, clause.confidence, clause.lift, clause.log10_p
    if not (isinstance(proteins, int) and proteins and support and confidence and lift) or log10_p is None:
        return None
    return math.hypot(1 - support / proteins, 1 - confidence, 1 - lift / proteins, 10 ** min(log10_p, 0))
