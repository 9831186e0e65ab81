"""Applying a model to genomes or UniProtKB entries."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import polars as pl

from biocurate.annotation.calls import Caller
from biocurate.annotation.placement import Placer
from biocurate.annotation.tally import InputTally, count_calls, say_calls, sources
from biocurate.api.models import load_model
from biocurate.api.spread import Part, deliver, spread
from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.reading import Input, Inputs, as_list
from biocurate.formats.samples import read_samples
from biocurate.formats.unifire_output import unifire_rows
from biocurate.rules import Model
from biocurate.tables import PROTEINS
from biocurate.vocab.store import Vocabularies
from biocurate.vocab.suggestions import listed

log = logging.getLogger(__name__)


class Annotator:
    """A model made ready for blocks of proteins. It can be pickled, to run on a cluster's workers.

    `samples` is a frame from `read_samples`.
    """

    def __init__(
        self,
        model: PathLike | Model | None = None,
        *,
        taxon: str | int | None = None,
        samples: pl.DataFrame | None = None,
        min_score: float | None = None,
        kinds: str | Collection[str] | None = None,
        vocab: PathLike | None = None,
        unifire: bool = False,
    ) -> None:
        if min_score is not None and not 0 <= min_score <= 1:
            raise UsageError(f"the minimum score is a chance between 0 and 1, not {min_score}")
        model = load_model(model, vocab)
        self.taxonomy = Vocabularies(vocab).taxonomy
        self.samples = read_samples() if samples is None else samples
        self._placer = Placer(self.taxonomy, model.domains, taxon, self.samples)
        self.model = replace(
            model, broader={**model.broader, **self._placer.ancestors_of_negated(model.rules)}
        )
        self.min_score = model.min_score if min_score is None else min_score
        chosen = _kinds(model, kinds or ("all" if unifire else None))
        self.caller = Caller(self.model, chosen, self.min_score, every_rule=unifire)
        self._unifire = unifire
        self.tally = InputTally(self.caller, model.seen_signatures)

    @property
    def columns(self) -> list[str]:
        return sorted({*self.caller.columns, *Placer.COLUMNS, "deleted"})

    def place(self, proteins: pl.DataFrame) -> pl.DataFrame:
        """Give proteins their full lineages, and mark as `foreign` those that the model is not made for."""
        return self._placer.place(proteins)

    def admit(self, proteins: pl.DataFrame) -> Part:
        """The placed proteins that the model can be put to, and the tally of the input."""
        placed = self.place(proteins)
        usable = placed.filter(~pl.col("foreign") & ~pl.col("deleted"))
        return Part(usable, self.tally.count(placed, usable))

    def call(self, admitted: Part) -> Part:
        calls = self.caller.call(admitted.frame)
        if not self._unifire and admitted.frame["id"].is_duplicated().any():
            calls = calls.unique(
                ["source", "protein", "kind", "annotation"], keep="first", maintain_order=True
            )
        counts = admitted.counts + count_calls(calls)
        return Part(unifire_rows(calls) if self._unifire else calls.drop("row"), counts)

    def __call__(self, proteins: pl.DataFrame) -> Part:
        return self.call(self.admit(proteins))

    def summarise(self, counts: Counter[str]) -> None:
        """Say what a run found and skipped, and where the sample sheets placed each genome."""
        say_calls(counts)
        self.tally.warn(counts)
        genomes, rows = sources(counts), self.samples["source"].to_list()
        for source in genomes:
            if taxon := self._placer.taxa.get(source):
                log.info("%s is placed in %s (taxon %s).", source, self.taxonomy.name(taxon), taxon)
        if rows and (unmatched := sorted(set(genomes) - set(rows))):
            log.warning("not in the sample sheet: %s (it has %s)", ", ".join(unmatched), listed(rows, 3))
        if self._placer.taxa and (bare := sorted(set(genomes) & set(rows) - self._placer.taxa.keys())):
            log.warning("without a taxon in the sample sheet: %s", ", ".join(bare))

    def fingerprint(self) -> str:
        """Stands for everything but the input that decides the results."""
        rules = (
            self.caller.rules,
            self.caller.ec_rules,
            self.model.domains,
            self.model.broader,
            self.model.vetoed,
        )
        decisive = (*rules, self._placer.taxon, self._placer.taxa, self._unifire)
        return blake2b(repr(decisive).encode(), digest_size=16).hexdigest()


def annotate(
    inputs: Inputs,
    *,
    model: PathLike | Model | None = None,
    taxon: str | int | None = None,
    samples: Inputs = (),
    min_score: float | None = None,
    kinds: str | Collection[str] | None = None,
    vocab: PathLike | None = None,
    scheduler: str | None = None,
) -> pl.DataFrame:
    """Call annotations for proteins: one row per protein and annotation, with the rule and what matched.

    Args:
        inputs: InterProScan results, annotated genomes or UniProtKB entries, as paths or frames.
        model: A learned model or a rule file. The default is the starter model.
        taxon: The NCBI id or name of the organism, for proteins that do not name their own.
        samples: Sheets that give each genome's taxon: plain, GTDB-Tk's or CheckM2's, as paths or frames.
        min_score: Leave out calls that score lower. The default is the model's own threshold.
        kinds: Any of "pathway", "ec", "keyword", "go" and an imported rule's types, or "all".
            The default is pathways, or everything for a model that has no pathway rules.
        vocab: A folder of vocabularies.
        scheduler: The address of a Dask scheduler whose workers can read the input files.

    Raises:
        DataError: An input cannot be read, or the taxon is unknown or outside the model's scope.

    The whole result is held in memory; `write_annotations` streams it to a file instead.
    """
    inputs = distinct_inputs(inputs)
    sheet = read_samples(samples, inputs)
    annotator = Annotator(model, taxon=taxon, samples=sheet, min_score=min_score, kinds=kinds, vocab=vocab)
    parts = list(spread(inputs, annotator, table=PROTEINS, columns=annotator.columns, scheduler=scheduler))
    counts = sum((part.counts for part in parts), Counter[str]())
    annotator.tally.check(counts)
    annotator.summarise(counts)
    return pl.concat(part.frame for part in parts)


def write_annotations(
    inputs: Inputs,
    output: PathLike | None,
    *,
    format: str | None = None,
    model: PathLike | Model | None = None,
    taxon: str | int | None = None,
    samples: Inputs = (),
    min_score: float | None = None,
    kinds: str | Collection[str] | None = None,
    vocab: PathLike | None = None,
    scheduler: str | None = None,
) -> Counter[str]:
    """Stream `annotate`'s table to a file, a folder or (None) standard output, and return its counts.

    `format` is a table format, or "unifire" for UniFIRE's layout; the default is by extension, else TSV.
    A folder gets a file for each input, and a run into it resumes where an earlier one stopped.
    """
    inputs, samples = distinct_inputs(inputs), as_list(samples)
    refuse_overwrite(output, [model, *samples])
    sheet, unifire = read_samples(samples, inputs), format == "unifire"
    annotator = Annotator(
        model, taxon=taxon, samples=sheet, min_score=min_score, kinds=kinds, vocab=vocab, unifire=unifire
    )
    counts = deliver(
        inputs,
        annotator,
        table=PROTEINS,
        columns=annotator.columns,
        scheduler=scheduler,
        output=output,
        format="tsv" if unifire else format,
        settings=annotator.fingerprint,
        check=annotator.tally.check,
    )
    annotator.summarise(counts)
    return counts


def distinct_inputs(inputs: Inputs) -> list[Input]:
    """The inputs, with a file that is named twice, as by overlapping globs, kept once."""
    kept: dict[object, Input] = {}
    for number, given in enumerate(as_list(inputs)):
        kept.setdefault(number if isinstance(given, pl.DataFrame) else Path(given).absolute(), given)
    if not kept:
        raise UsageError("no input was given")
    return list(kept.values())


def _kinds(model: Model, asked: str | Collection[str] | None) -> frozenset[str]:
    offered = frozenset(each.kind for rule in (*model.rules, *model.ec_rules) for each in rule.annotations)
    if not asked:
        return offered & {"pathway"} or offered
    spellings = {kind.lower(): kind for kind in (*offered, "all")}
    typed = [
        kind.strip() for text in ([asked] if isinstance(asked, str) else asked) for kind in text.split(",")
    ]
    for kind in typed:
        if kind.lower() not in spellings:
            raise DataError(f"the model has no rules for {kind!r}; it has {', '.join(sorted(offered))}")
    kinds = frozenset(spellings[kind.lower()] for kind in typed)
    return offered if "all" in kinds else kinds
