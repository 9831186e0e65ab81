"""Rank candidates by what a database holds; save what was learned; scan a whole collection with it."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from biocurate.api.spread import Part, spread
from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.id_lists import pick, read_records_or_ids
from biocurate.formats.identifiers import fetch_commands
from biocurate.formats.reading import Input, Inputs, as_list, read, table_of
from biocurate.tables import PROTEINS
from biocurate.triage.learner import Learner, one_blas_thread
from biocurate.triage.model import TriageModel
from biocurate.triage.ranking import best_first, combine, fit_once
from biocurate.triage.recipes import METHODS
from biocurate.triage.scorer import NEGATIVE, POSITIVE, UNLABELLED, Labels
from biocurate.triage.shortlist import columns_for, score_block, shortlist
from biocurate.triage.storage import load_model, save_model
from biocurate.triage.universe import Universe, universe

log = logging.getLogger(__name__)

Names = str | Iterable[str]
_NAMED_METHODS = (*METHODS, "rule1", "rule2")


def rank(
    candidates: Inputs,
    *,
    positives: Inputs = (),
    negatives: Inputs = (),
    method: PathLike = "default",
    journals: Names = (),
    require: Names = (),
    vocab: PathLike | None = None,
) -> pl.DataFrame:
    """Rank papers or proteins, best first: one row for each distinct candidate that is not already labelled.

    Args:
        candidates: Records in any format. They also stand in for negatives.
        positives: What the database holds: records, or lists of ids that pick them out of the other inputs.
        negatives: What its curator rejected, likewise.
        method: "default"; the triage paper's "document", "record", "rule1" or "rule2"; "asreview"; or a file
            of rules. Rules need no positives, and score 1 or 0.
        journals: Rank only papers from these journals, by full name or abbreviation.
        require: Rank only records whose text has all of these words.
        vocab: A folder of vocabularies, for rules.

    Returns:
        `id`, `score` (it only orders the list), `title`, `reasons`, `novelty`, `nearest` and `nearest_title`.
    """
    by_rules = checked_method(method) not in METHODS
    if not by_rules and not (positives := as_list(positives)):
        raise UsageError("give what the database already holds with --positives")
    records, labels = _within(universe(journals, require), *gather(candidates, positives, negatives))
    if by_rules:
        return _rank_by_rules(records, labels, method, vocab)
    if not (labels == UNLABELLED).any():
        raise DataError("no candidate is left to rank: all are deleted, or among the positives or negatives")
    _say_what_is_learned_from(labels)
    fit = fit_once(records, labels, str(method))
    return best_first(fit.learner.describe(fit, np.flatnonzero(labels == UNLABELLED)))


def learn_triage(
    candidates: Inputs = (),
    *,
    positives: Inputs,
    negatives: Inputs = (),
    method: str = "default",
    journals: Names = (),
    require: Names = (),
    output: PathLike | None = None,
) -> TriageModel:
    """Learn as `rank` does, and return a model for `scan`, saved to `output` if that is given.

    The candidates should be a sample of what will be scanned: the model takes its idea of an ordinary record
    from them and from the negatives.
    """
    given = [as_list(inputs) for inputs in (candidates, positives, negatives)]
    refuse_overwrite(output, (item for inputs in given for item in inputs))
    records, labels = _within(universe(journals, require), *gather(*given))
    _say_what_is_learned_from(labels)
    fit = fit_once(records, labels, method)
    model = fit.learner.model(fit)
    if output is not None:
        save_model(model, output)
    return model


def scan(
    inputs: Inputs,
    *,
    model: PathLike | TriageModel,
    top: int = 1000,
    journals: Names = (),
    require: Names = (),
    scheduler: str | None = None,
) -> pl.DataFrame:
    """Stream any number of files through a triage model, and return the `top` best, with `rank`'s columns.

    Give update files after the files that they revise: a record's latest version counts, and deleted records
    and those that the model had labels for are left out. `scheduler` is the address of a Dask cluster.
    """
    if top < 1:
        raise UsageError(f"top is {top}; it must be 1 or more")
    loaded = model if isinstance(model, TriageModel) else load_model(model)
    work = partial(_scan_block, loaded, universe(journals, require))
    parts = spread(inputs, work, table=loaded.table, columns=columns_for(loaded), scheduler=scheduler)
    counts: Counter[str] = Counter()

    def blocks() -> Iterator[pl.DataFrame]:
        for part in parts:
            counts.update(part.counts)
            yield part.frame

    with one_blas_thread():
        best = shortlist(blocks(), top, loaded.labelled)
    log.info(f"Read {counts['read']:,} records, scored {counts['scored']:,} and kept {best.height:,}.")
    return best


def checked_method(method: PathLike) -> str:
    if method not in _NAMED_METHODS and not Path(method).is_file():
        raise UsageError(f"{method} is no method and no rule file; choose {', '.join(_NAMED_METHODS)}")
    return str(method)


def gather(candidates: Inputs, positives: Inputs = (), negatives: Inputs = ()) -> tuple[pl.DataFrame, Labels]:
    """All distinct records of the inputs, and the label of each: POSITIVE, NEGATIVE or UNLABELLED."""
    sides = [
        [(given, read_records_or_ids(given)) for given in as_list(side)] for side in (positives, negatives)
    ]
    examples = [(given, frame) for side in sides for given, frame in side if "type" not in frame.columns]
    if not (candidates := as_list(candidates)) and not examples:
        raise UsageError(
            "there are no records among the inputs; give candidates, or examples with their text"
        )
    pool = read(candidates) if candidates else examples[0][1].clear()
    for given, frame in examples:
        if table_of(frame) is not table_of(pool):
            raise DataError(
                f"holds {table_of(frame).name}, but {table_of(pool).name} are needed here", _name(given)
            )
    available = pl.concat([pool, *(frame for _, frame in examples)])
    accepted, rejected = (
        pl.concat([pool.clear(), *(_records_of(given, frame, available) for given, frame in side)])
        for side in sides
    )
    return combine(pool, accepted, rejected)


def _records_of(given: Input, frame: pl.DataFrame, available: pl.DataFrame) -> pl.DataFrame:
    if "type" not in frame.columns:
        if table_of(frame) is not PROTEINS:
            return frame
        # An entry that has since taken over one of these accessions is the same protein.
        heirs = available.filter(
            pl.col("secondary_ids").list.eval(pl.element().is_in(frame["id"].implode())).list.any()
        )
        return pl.concat([heirs, frame])
    found, missing = pick(available, frame)
    if missing.height:
        name = _name(given)
        advice = f"get their records with {fetch_commands(missing, name)}"
        if found.is_empty():
            raise DataError(f"none of its {frame.height:,} ids is among the records given; {advice}", name)
        share = f"{missing.height:,} of its {frame.height:,} ids"
        log.warning("%s: %s are not among the records given, and teach nothing; %s", name, share, advice)
    return found


def _name(given: Input) -> str:
    return "table" if isinstance(given, pl.DataFrame) else str(given)


def _within(limits: Universe, records: pl.DataFrame, labels: Labels) -> tuple[pl.DataFrame, Labels]:
    outside = (labels == UNLABELLED) & ~limits.holds(records).to_numpy()
    if not outside.any():
        return records, labels
    if outside.sum() == (labels == UNLABELLED).sum():
        raise DataError("no candidate is from those journals and has those words; check their spelling")
    log.info(
        "Left out %s candidates from other journals or without the required words.", f"{outside.sum():,}"
    )
    return records.filter(~outside), labels[~outside]


def _say_what_is_learned_from(labels: Labels) -> None:
    counts = (f"{np.count_nonzero(labels == label):,}" for label in (POSITIVE, NEGATIVE, UNLABELLED))
    log.info("Learning from %s positives, %s negatives and %s unlabelled candidates.", *counts)


def _rank_by_rules(
    records: pl.DataFrame, labels: Labels, rules: PathLike, vocab: PathLike | None
) -> pl.DataFrame:
    from biocurate.api.triage_rules import rule_hits

    rows = np.flatnonzero(labels == UNLABELLED)
    hits = rule_hits(records[rows], rules, vocab)
    ranked = hits.select(
        "id", score=pl.col("hit").cast(pl.Float64), title=records[rows]["name"], reasons="matched"
    )
    if not (labels == POSITIVE).any() or not len(rows):
        return best_first(ranked).with_columns(
            novelty=pl.lit(None, pl.Float64), nearest=pl.lit(""), nearest_title=pl.lit("")
        )
    learner = Learner(records)
    return best_first(ranked.hstack(learner.describe(learner.fit(labels), rows).drop(ranked.columns)))


def _scan_block(model: TriageModel, limits: Universe, records: pl.DataFrame) -> Part:
    rows = score_block(model, limits, records)
    return Part(rows, Counter(read=rows.height, scored=int(rows["score"].is_finite().sum())))
