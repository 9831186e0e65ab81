"""Measure how well learned rules do on proteins that they have not seen."""

from collections.abc import Iterable

import polars as pl

from biocurate.api.learn import Training
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.reading import Inputs, as_list
from biocurate.mining.evaluation import CrossValidation
from biocurate.mining.results import Evaluation
from biocurate.mining.settings import METHODS, PROTOCOLS, TARGETS, Settings, choose, choose_one


def evaluate_rules(
    inputs: Inputs,
    *,
    method: str | Iterable[str] = "default",
    protocol: str = "genus",
    target: str = "pathway",
    min_support: int | None = None,
    min_confidence: float | None = None,
    min_score: float | None = None,
    evidence: str | Iterable[str] | None = None,
    vetoes: PathLike | pl.DataFrame | None = None,
    unreviewed: bool = False,
    vocab: PathLike | None = None,
    report: PathLike | None = None,
) -> Evaluation:
    """Cross-validate one or more methods on the same folds, beside the one-signature lookup.

    The "genus" protocol holds out whole genera and tests on all reviewed proteins. The "paper" protocol
    holds out random proteins, and tests only on those that have an annotation. `report` names an HTML file
    to write. The other options are those of `learn_rules`.
    """
    kind, protocol = choose_one("target", target, TARGETS), choose_one("protocol", protocol, PROTOCOLS)
    names = choose("method", method, METHODS)
    methods = [Settings.of(name, min_support, min_confidence, evidence, min_score) for name in names]
    if "lookup" not in names:
        methods.append(Settings.of("lookup", evidence=evidence))
    judged = Settings.of("arba" if protocol == "paper" else "default", evidence=evidence).evidence
    inputs = as_list(inputs)
    refuse_overwrite(report, [*inputs, vetoes])

    training = Training.read(inputs, (kind,), vetoes, unreviewed, vocab)
    validation = CrossValidation(training.proteins, kind, protocol, training.knowledge, training.vetoes)
    result = validation.run(methods, judged, training.inputs)
    if report is not None:
        from biocurate.report.rules_evaluation import write_report

        write_report(result, report)
    return result
