"""Measuring triage methods: side by side, on a judged sample, or by replaying the review loop."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from biocurate.api.triage import checked_method, gather
from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.judgements import read_judgements, verdicts
from biocurate.formats.reading import Inputs, as_list
from biocurate.triage import evaluation, measures
from biocurate.triage.evaluation import NEVER_TESTED, Prediction, TriageEvaluation, Trial
from biocurate.triage.ranking import fit_once
from biocurate.triage.recipes import METHODS
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels
from biocurate.triage.simulation import Simulation, replay

log = logging.getLogger(__name__)

Methods = PathLike | Iterable[PathLike]


def evaluate_triage(
    candidates: Inputs,
    *,
    positives: Inputs = (),
    negatives: Inputs = (),
    judged: PathLike | None = None,
    method: Methods = "default",
    folds: int = 10,
    rounds: int = 0,
    seed: int = 0,
    vocab: PathLike | None = None,
    report: PathLike | None = None,
) -> TriageEvaluation:
    """Put triage methods side by side, as in Tables II to IV of the TCDB paper.

    With `positives`, the candidates are an unlabelled pool: recall comes from cross-validation on the
    positives, and precision from the hits that are judged, in the sheet `judged` (see `draw_sample`) or in
    the candidates' own `label` column, which training never sees. `rounds` of relabelling then let the
    curator's verdicts on the hits join the training data, and are reported apart.

    Without `positives`, methods learn from the `label` column, and are tested on the rows whose `split`
    is "test", or by cross-validation if there are none.
    """
    methods = _listed(method)
    refuse_overwrite(report, [judged, *methods])
    records, labels = _records(candidates, positives, negatives, report)
    trial = _trial(records, labels, _verdicts(records, labels, judged), folds, seed)
    has_positives = (labels == POSITIVE).any()
    if rounds and not (has_positives and evaluation.is_fully_judged(trial)):
        raise UsageError(
            "--rounds needs --positives, and a label on every candidate to stand in for the curator"
        )
    rows, curves = [], []
    for name in methods:
        for number, prediction in enumerate(_predictions(trial, name, rounds, vocab)):
            for part, section in evaluation.sections(trial.records).items():
                figures = evaluation.measure(trial, prediction, section)
                rows.append({"method": Path(name).name, "section": part, "round": number, **figures})
            if number == 0:
                curves.append(evaluation.precision_recall(Path(name).name, trial, prediction))
    if not any(row["judged"] for row in rows):
        log.info(
            "No hit is judged, so precision is unknown: draw some with 'triage sample', then give --judged."
        )
    about = {
        "protocol": "positives and an unlabelled pool" if has_positives else "both labels",
        "folds": len(np.unique(trial.folds[trial.folds != NEVER_TESTED])),
        "seed": seed,
    }
    table = pl.DataFrame(rows, infer_schema_length=None)
    table = table.with_columns(pl.col(pl.Null).cast(pl.Float64))
    result = TriageEvaluation(table, pl.concat(curves), about)
    if report is not None:
        from biocurate.report.triage_evaluation import write_report

        write_report(result, report)
    return result


def draw_sample(
    candidates: Inputs,
    *,
    positives: Inputs,
    negatives: Inputs = (),
    method: Methods = "default",
    size: int = 100,
    folds: int = 10,
    seed: int = 0,
    vocab: PathLike | None = None,
) -> pl.DataFrame:
    """A random sample of the candidates that any `method` calls relevant, with a `label` to fill in.

    It does not say which method chose an item, so that judging is blind. Evaluate with the same methods,
    folds and seed: only then is the sample a fair one of each method's hits.
    """
    methods = _listed(method)
    records, labels = _records(candidates, positives, negatives)
    trial = _trial(records, labels, pl.repeat(None, records.height, dtype=pl.String, eager=True), folds, seed)
    hits = np.any([next(_predictions(trial, name, 0, vocab)).hits for name in methods], axis=0)
    found = records.filter(hits & trial.pool)
    drawn = found[np.random.default_rng(seed).permutation(found.height)[:size]]
    log.info(
        "Drew %s of %s hits. Label each relevant, irrelevant or interesting.", drawn.height, found.height
    )
    title, text = ("title", "abstract") if "title" in drawn.columns else ("name", "function")
    return drawn.select("id", label=pl.lit(None, pl.String), title=title, text=text)


def simulate(
    candidates: Inputs,
    *,
    positives: Inputs = (),
    negatives: Inputs = (),
    method: Methods = "default",
    start: int = 5,
    batch: int | None = None,
    seed: int = 0,
    report: PathLike | None = None,
) -> Simulation:
    """Replay labelled candidates through the review loop, and see how soon the relevant ones are found.

    It starts from `positives`, or else from `start` relevant candidates drawn at random, and retrains after
    every `batch` decisions (default: 10 at first, then 5% of those made so far).
    """
    methods = _listed(method)
    if rules := [name for name in methods if name not in METHODS]:
        raise UsageError(f"{rules[0]} does not learn from decisions; simulate any of {', '.join(METHODS)}")
    records, labels = _records(candidates, positives, negatives, report)
    # Ids often follow the labels, so neither they nor the files' order may break ties.
    shuffled = np.random.default_rng(seed).permutation(records.height)
    records, labels = records[shuffled], labels[shuffled]
    truth = _truth(_verdicts(records, labels))
    if unjudged := int(((labels == UNLABELLED) & (truth == UNLABELLED)).sum()):
        raise DataError(
            f"{unjudged:,} candidates have no label; a simulation needs a 'label' (1 or 0) for each"
        )
    if not (labels == POSITIVE).any():
        labels[np.flatnonzero(truth == POSITIVE)[:start]] = POSITIVE
    total = int((labels == UNLABELLED).sum())
    relevant = int(((labels == UNLABELLED) & (truth == POSITIVE)).sum())
    if not relevant:
        raise DataError("no relevant candidate is left to find; check the labels, or lower --start")
    rows, curves = [], []
    for name in methods:
        order = replay(fit_once(records, labels, name).learner, labels, truth, batch)
        read_at = np.flatnonzero(truth[order] == POSITIVE) + 1
        found = np.arange(1, relevant + 1)
        curves.append(evaluation.curve(name, read_at, found, relevant))
        rows.append(
            {
                "method": name,
                "candidates": total,
                "relevant": relevant,
                "recall_at_10_percent": float((read_at <= total / 10).mean()),
                "work_saved_95": measures.work_saved(read_at, found, total),
                "read_to_find_all": int(read_at[-1]),
            }
        )
    result = Simulation(pl.DataFrame(rows), pl.concat(curves))
    if report is not None:
        from biocurate.report.triage_evaluation import write_simulation_report

        write_simulation_report(result, report)
    return result


def _listed(methods: Methods) -> list[str]:
    return list(dict.fromkeys(checked_method(str(name)) for name in as_list(methods)))


def _records(
    candidates: Inputs, positives: Inputs, negatives: Inputs, report: PathLike | None = None
) -> tuple[pl.DataFrame, Labels]:
    """As `gather` gives them, but in the order of their ids."""
    candidates, positives, negatives = map(as_list, (candidates, positives, negatives))
    refuse_overwrite(report, [*candidates, *positives, *negatives])
    if negatives and not positives:
        raise UsageError("--negatives needs --positives")
    records, labels = gather(candidates, positives, negatives)
    order = records["id"].arg_sort().to_numpy()
    return records[order], labels[order]


def _verdicts(records: pl.DataFrame, labels: Labels, judged: PathLike | None = None) -> pl.Series:
    """What is known of each candidate, from the sheet `judged`, or else from its own `label`."""
    words = verdicts(records.select("id", label=pl.when(pl.Series(labels == UNLABELLED)).then("label")))
    if judged is None:
        return words
    sheet = read_judgements(judged)
    if strangers := sheet.join(records, on="id", how="anti", maintain_order="left")["id"].to_list():
        raise DataError(f"{len(strangers):,} ids, such as {strangers[0]}, are not candidates", str(judged))
    return records["id"].replace_strict(sheet["id"], sheet["verdict"], default=words, return_dtype=pl.String)


def _truth(words: pl.Series) -> Labels:
    codes = {"relevant": POSITIVE, "interesting": POSITIVE, "irrelevant": NEGATIVE}
    return words.replace_strict(codes, default=UNLABELLED, return_dtype=pl.Int8).to_numpy(writable=True)


def _trial(records: pl.DataFrame, labels: Labels, words: pl.Series, folds: int, seed: int) -> Trial:
    """Without any positives among `labels`, the verdicts `words` are learned from too."""
    if folds < 2:
        raise UsageError("cross-validation needs at least 2 folds")
    truth, pool, tested = _truth(words), labels == UNLABELLED, np.zeros(records.height, bool)
    if not (labels == POSITIVE).any():
        labels, pool = truth, truth != UNLABELLED
        tested = records["split"].str.strip_chars().str.to_lowercase().eq("test").to_numpy()
    relevant = labels[~tested] == POSITIVE
    if min(relevant.sum(), (~relevant).sum()) < 2:
        raise DataError(
            f"evaluation needs 2 positives and 2 other records to learn from, but has {relevant.sum():,} and "
            f"{(~relevant).sum():,}; give candidates with --positives, or with a 'label' column"
        )
    if tested.any():
        dealt, pool = np.where(tested, 0, NEVER_TESTED), pool & tested
    else:
        dealt = evaluation.stratified_folds(records["id"], labels, folds, seed)
    return Trial(records, labels, dealt, pool, truth, words.eq_missing("interesting").to_numpy())


def _predictions(trial: Trial, method: str, rounds: int, vocab: PathLike | None) -> Iterator[Prediction]:
    if method in METHODS:
        learner = fit_once(trial.records, trial.labels, method).learner
        yield from evaluation.relabelling_rounds(learner, trial, rounds)
    else:
        from biocurate.api.triage_rules import rule_hits  # loads the vocabularies

        hits = rule_hits(trial.records, method, vocab)["hit"].to_numpy()
        yield Prediction(hits.astype(float), hits)
