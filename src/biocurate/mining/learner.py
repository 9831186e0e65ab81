"""From examples to a model, by any method."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from biocurate.mining.arba import mine_arba
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.lookup import mine_lookup
from biocurate.mining.results import Mined
from biocurate.mining.settings import Settings
from biocurate.rules import Annotation, Field, Model, Rule, stable_rule_id

CALIBRATION = "calibration folds"  # the key in a model's `about`


def learn_model(examples: Mapping[str, pl.DataFrame], settings: Settings, knowledge: Knowledge) -> Model:
    """Rules for each kind of annotation in `examples`. The strictest threshold becomes the model's."""
    mined = {kind: _mine(rows, kind, "signature", settings, knowledge) for kind, rows in examples.items()}
    rules = tuple(rule for kind in mined for rule in _rules(kind, mined[kind]))
    ec_rules: tuple[Rule, ...] = ()
    about: dict[str, Any] = {}
    if settings.method == "default":
        about[CALIBRATION] = {kind: each.held_out for kind, each in mined.items()}
    if "pathway" in examples:
        about["coverage"] = _coverage(examples["pathway"], mined["pathway"])
        enzymes = examples["pathway"].filter(pl.col("ec").list.len() > 0).with_columns(items="ec")
        if settings.method == "default" and enzymes["labels"].list.len().sum():
            from_ec = _mine(enzymes, "pathway", "ec", settings, knowledge)
            ec_rules = tuple(rule._replace(id=f"{rule.id}E") for rule in _rules("pathway", from_ec))
            about["ec_coverage"] = _coverage(enzymes, from_ec)
    threshold = max(each.threshold for each in mined.values())
    return Model(rules, ec_rules, min_score=threshold, broader=knowledge.broader(rules), about=about)


def _mine(examples: pl.DataFrame, kind: str, field: Field, settings: Settings, knowledge: Knowledge) -> Mined:
    if settings.method == "default":
        from biocurate.mining.default import mine_default  # SciPy is slow to import

        return mine_default(examples, kind, field, settings, knowledge)
    mine = mine_arba if settings.method == "arba" else mine_lookup
    return Mined(mine(examples, settings), settings.min_score or 0.0, found={}, held_out={})


def _rules(kind: str, mined: Mined) -> list[Rule]:
    annotations = [Annotation(kind, label) for label, clauses in sorted(mined.clauses.items()) if clauses]
    return [Rule(stable_rule_id(each), tuple(mined.clauses[each.value]), (each,)) for each in annotations]


def _coverage(examples: pl.DataFrame, mined: Mined) -> dict[str, list[int]]:
    """For each label: its proteins, those of them that were found when held out, and its genera."""
    pairs = examples.select("labels", "genus").explode("labels").drop_nulls()
    counts = pairs.group_by("labels").agg(pl.len(), pl.col("genus").n_unique()).sort("labels")
    return {label: [proteins, mined.found.get(label, 0), genera] for label, proteins, genera in counts.rows()}
