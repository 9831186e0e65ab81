"""From examples to a model, by any method."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from biocurate.mining.arba import mine_arba
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.lookup import mine_lookup
from biocurate.mining.settings import Settings
from biocurate.rules import Annotation, Clause, Model, Rule, stable_rule_id


def learn_model(examples: Mapping[str, pl.DataFrame], settings: Settings, knowledge: Knowledge) -> Model:
    """Rules for each kind of annotation in `examples`. The first kind sets the model's threshold."""
    rules: list[Rule] = []
    ec_rules: list[Rule] = []
    thresholds: list[float] = []
    about: dict[str, Any] = {}
    for kind, rows in examples.items():
        if settings.method != "default":
            rules += _rules(kind, (mine_arba if settings.method == "arba" else mine_lookup)(rows, settings))
            continue
        from biocurate.mining.default import mine_default  # SciPy is slow to import

        mined = mine_default(rows, kind, "signature", settings, knowledge)
        rules += _rules(kind, mined.clauses)
        thresholds.append(mined.threshold)
        about.setdefault("calibration folds", {})[kind] = mined.held_out
        if kind == "pathway":
            about["coverage"] = mined.coverage
            enzymes = rows.filter(pl.col("ec").list.len() > 0).with_columns(items="ec")
            if enzymes["labels"].list.len().sum():
                mined = mine_default(enzymes, kind, "ec", settings, knowledge)
                ec_rules += [rule._replace(id=f"{rule.id}E") for rule in _rules(kind, mined.clauses)]
                about["ec_coverage"] = mined.coverage
    threshold = thresholds[0] if thresholds else 0.0
    return Model(
        tuple(rules), tuple(ec_rules), min_score=threshold, broader=knowledge.broader(rules), about=about
    )


def _rules(kind: str, clauses: Mapping[str, list[Clause]]) -> list[Rule]:
    annotations = [Annotation(kind, label) for label in sorted(clauses) if clauses[label]]
    return [Rule(stable_rule_id(each), tuple(clauses[each.value]), (each,)) for each in annotations]
