"""Learn annotation rules from curated entries."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from biocurate import __version__
from biocurate.errors import DataError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.model_json import write_model
from biocurate.formats.reading import Inputs, as_list, read
from biocurate.formats.sheets import header_key, read_sheet
from biocurate.mining.examples import columns_for, curated, examples_of, place
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.learner import CALIBRATION, learn_model
from biocurate.mining.settings import TARGETS, Settings, choose
from biocurate.mining.vetoes import add_vetoes, barred_calls, count_usable, describe_vetoes
from biocurate.rules import Model
from biocurate.tables import PROTEINS
from biocurate.vocab.store import Vocabularies
from biocurate.vocab.taxonomy import DOMAINS

log = logging.getLogger(__name__)

_CREDIT = (
    "UniProtKB (The UniProt Consortium, CC BY 4.0), InterPro (CC0), the Gene Ontology (CC BY 4.0) "
    "and NCBI Taxonomy (public domain)"
)


@dataclass(frozen=True)
class Training:
    """The curated entries of some inputs, and what else learning from them needs."""

    inputs: tuple[str, ...]
    proteins: pl.DataFrame
    knowledge: Knowledge
    vetoes: pl.DataFrame | None = None
    usable_vetoes: int = 0

    @classmethod
    def read(
        cls,
        inputs: Inputs,
        kinds: tuple[str, ...],
        vetoes: PathLike | pl.DataFrame | None,
        unreviewed: bool,
        vocab: PathLike | None,
    ) -> "Training":
        given, knowledge = as_list(inputs), Knowledge(Vocabularies(vocab))
        names = tuple("table" if isinstance(each, pl.DataFrame) else Path(each).name for each in given)
        sheet = None if vetoes is None else _veto_sheet(vetoes)
        columns = [*columns_for(kinds), *([] if sheet is None else ["secondary_ids"])]
        records = place(read(given, table=PROTEINS, columns=columns), knowledge)
        try:
            proteins = curated(records, kinds, unreviewed)
        except DataError as error:
            raise DataError(error.problem, ", ".join(names)) from None
        if sheet is None:
            return cls(names, proteins, knowledge)
        described = describe_vetoes(sheet, records, knowledge)
        return cls(names, proteins, knowledge, described, count_usable(described, proteins, kinds, knowledge))


def learn_rules(
    inputs: Inputs,
    *,
    method: str = "default",
    target: str | Iterable[str] = "pathway",
    min_support: int | None = None,
    min_confidence: float | None = None,
    min_score: float | None = None,
    evidence: str | Iterable[str] | None = None,
    vetoes: PathLike | pl.DataFrame | None = None,
    unreviewed: bool = False,
    vocab: PathLike | None = None,
    output: PathLike | None = None,
) -> Model:
    """Learn rules that give annotations from InterPro ids and taxa.

    Args:
        inputs: UniProtKB entries, as files in any format or as frames of proteins.
        method: "default", "arba" (the paper's) or "lookup" (one signature a rule).
        target: One or more of pathway, ec, keyword and go.
        min_support: The fewest proteins that an AND must match (default 1; for arba, 20).
        min_confidence: The least share of those that must have the annotation (for arba, 1).
        min_score: The least score of the calls that the model makes unless asked otherwise. By default, the
            lowest that keeps precision above 0.95 on held-out genera.
        evidence: ECO codes to learn from, "untagged" or "any". By default, all but automatic assertions;
            for arba, those of the paper's Table 2.
        vetoes: A sheet of rejected calls, with columns `protein` and `annotation`. They are
            counter-examples, and the model never repeats one.
        unreviewed: Learn from TrEMBL entries too.
        vocab: A folder of vocabularies; keyword and go need theirs.
        output: Where to save the model.
    """
    kinds = choose("target", target, TARGETS)
    settings = Settings.of(method, min_support, min_confidence, evidence, min_score)
    inputs = as_list(inputs)
    refuse_overwrite(output, [*inputs, vetoes])
    training = Training.read(inputs, kinds, vetoes, unreviewed, vocab)
    proteins, knowledge = training.proteins, training.knowledge
    examples = {kind: examples_of(proteins, kind, settings.evidence, knowledge) for kind in kinds}
    about = _provenance(training, settings, examples)
    if training.vetoes is not None:
        examples = {
            kind: add_vetoes(rows, training.vetoes, kind, knowledge) for kind, rows in examples.items()
        }

    model = learn_model(examples, settings, knowledge)
    taxa = proteins["lineage_ids"].explode()
    model = replace(
        model,
        domains=tuple(id for id in DOMAINS if id in taxa),
        names=knowledge.names([*model.rules, *model.ec_rules]),
        seen_signatures=tuple(proteins["interpro"].explode().drop_nulls().unique().sort()),
        vetoed={} if training.vetoes is None else barred_calls(training.vetoes, model, knowledge),
        about=about | dict(model.about),
    )
    _summarise(model, about["training"])
    if output is not None:
        write_model(model, output)
    return model


def _veto_sheet(vetoes: PathLike | pl.DataFrame) -> pl.DataFrame:
    if isinstance(vetoes, pl.DataFrame):
        flat = vetoes.with_columns(pl.col(pl.List(pl.String)).list.join(" "))
        sheet, name = flat.select(pl.selectors.string()).fill_null("").rename(header_key), "the vetoes"
    else:
        sheet, name = read_sheet(vetoes, ("protein", "annotation")), str(vetoes)
    if missing := sorted({"protein", "annotation"} - set(sheet.columns)):
        raise DataError(f"no column named {missing[0]}; vetoes need the columns protein and annotation", name)
    return sheet


def _provenance(training: Training, settings: Settings, examples: dict[str, pl.DataFrame]) -> dict[str, Any]:
    annotated = {kind: int((rows["labels"].list.len() > 0).sum()) for kind, rows in examples.items()}
    return {
        "method": settings.method,
        "biocurate": __version__,
        "settings": {
            "targets": list(examples),
            "min_support": settings.min_support,
            "min_confidence": settings.min_confidence,
            "evidence": str(settings.evidence),
        },
        "training": {
            "inputs": list(training.inputs),
            # The paper's method leaves out the proteins that have no annotation.
            "proteins": max(annotated.values()) if settings.method == "arba" else training.proteins.height,
            "annotated": annotated,
            "genera": training.proteins["genus"].n_unique(),
            "vetoes": training.usable_vetoes,
        },
        "credit": _CREDIT,
    }


def _summarise(model: Model, training: dict[str, Any]) -> None:
    clauses = [clause for rule in model.rules for clause in rule.clauses]
    safe = sum((clause.score or 0) >= model.min_score for clause in clauses)
    learned = f"rules: {len(model.rules):,}; ANDs: {len(clauses):,}"
    if model.min_score:
        learned += f", of which {safe:,} reach the model's least score of {model.min_score:g}"
    log.info("learned from %s proteins; %s", f"{training['proteins']:,}", learned)
    if not safe:
        advice = "lower annotate's --min-score" if clauses else "lower --min-support or --min-confidence"
        log.warning("this model makes no calls; give more entries, or %s", advice)
    elif any(
        figures["held out"] != "genera" or not figures["calls"]
        for figures in model.about.get(CALIBRATION, {}).values()
    ):
        log.warning("too few genera are named to test the rules on unseen ones, so their scores are rough")
