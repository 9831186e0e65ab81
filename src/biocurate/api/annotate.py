"""Applying a model to genomes or UniProtKB entries."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from hashlib import blake2b

import polars as pl

from biocurate.annotation.calls import Caller
from biocurate.annotation.placement import Placer
from biocurate.api.models import load_model
from biocurate.api.spread import Part, deliver, spread
from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.reading import Inputs, as_list
from biocurate.rules import Model, Rule
from biocurate.tables import PROTEINS
from biocurate.vocab.store import Vocabularies

log = logging.getLogger(__name__)


class Annotator:
    """A model made ready for blocks of proteins. It can be pickled, to run on a cluster's workers."""

    def __init__(
        self,
        model: PathLike | Model | None = None,
        *,
        taxon: str | int | None = None,
        samples: PathLike | Iterable[PathLike] = (),
        min_score: float | None = None,
        kinds: str | Collection[str] | None = None,
        vocab: PathLike | None = None,
        unifire: bool = False,
    ) -> None:
        if min_score is not None and not 0 <= min_score <= 1:
            raise UsageError(f"the minimum score is a chance between 0 and 1, not {min_score}")
        model = load_model(model, vocab)
        self.taxonomy = Vocabularies(vocab).taxonomy
        self.samples = _read_samples(samples)
        self._placer = Placer(self.taxonomy, model.domains, taxon, self.samples)
        self.model = replace(
            model, broader={**model.broader, **self._placer.ancestors_of_negated(model.rules)}
        )
        self.min_score = model.min_score if min_score is None else min_score
        self.kinds = _kinds(model, kinds or ("all" if unifire else None))
        self.caller = Caller(self.model, self.kinds, self.min_score, every_rule=unifire)
        self._unifire = unifire
        self._seen = pl.Series(model.seen_signatures, dtype=pl.String)

    @property
    def columns(self) -> list[str]:
        return sorted({*self.caller.columns, *Placer.COLUMNS, "deleted"})

    def place(self, proteins: pl.DataFrame) -> pl.DataFrame:
        """Give proteins their full lineages, and mark as `foreign` those that the model is not made for."""
        return self._placer.place(proteins)

    def __call__(self, proteins: pl.DataFrame) -> Part:
        placed = self.place(proteins)
        usable = placed.filter(~pl.col("foreign") & ~pl.col("deleted"))
        calls = self.caller.call(usable)
        counts = self._count(placed, usable, calls)
        if self._unifire:
            from biocurate.formats.unifire_output import unifire_rows

            return Part(unifire_rows(calls), counts)
        return Part(calls.drop("row"), counts)

    def _count(self, placed: pl.DataFrame, usable: pl.DataFrame, calls: pl.DataFrame) -> Counter[str]:
        signatures = usable["interpro"].explode().drop_nulls()
        telling = [
            name for name in self.caller.columns if name not in ("id", "source", "lineage_ids", "fragment")
        ]
        counts = Counter(
            read=placed.height,
            foreign=int(placed["foreign"].sum()),
            deleted=int(placed["deleted"].sum()),
            unplaced=int(usable["lineage_ids"].list.len().eq(0).sum()),
            informative=usable.select(pl.any_horizontal(pl.col(telling).list.len() > 0).sum()).item(),
            signatures=signatures.len(),
            unseen=int((~signatures.is_in(self._seen.implode())).sum()) if self._seen.len() else 0,
            calls=calls.height,
            called=calls["row"].n_unique(),
            partial=int(calls["partial"].sum()),
            from_ec=int(calls["basis"].eq("ec").sum()),
        )
        if self.samples.height:
            counts.update(f"source {source}" for source in placed["source"].unique())
        return counts

    def summarise(self, counts: Counter[str]) -> None:
        """Say what a run found, and what it skipped."""
        log.info(
            "%s calls for %s of %s proteins.", *(f"{counts[key]:,}" for key in ("calls", "called", "read"))
        )
        for key, note in (
            ("partial", "name a pathway but not its step (column 'partial')"),
            ("from_ec", "rest on the input's EC numbers, since it has no signatures (column 'basis')"),
        ):
            if counts[key]:
                log.info("%s of the calls %s.", f"{counts[key]:,}", note)
        for key, reason in (
            ("foreign", "are from organisms of a kind that the model was not learned from"),
            ("deleted", "have been withdrawn from UniProtKB"),
        ):
            if counts[key]:
                log.warning("skipped %s proteins that %s", f"{counts[key]:,}", reason)
        if counts["unplaced"] and (skipped := _needing_a_taxon(self.caller.rules)):
            log.warning(
                "%s proteins have no taxon, so %s rules that need one were skipped; give --taxon or --samples",
                *(f"{number:,}" for number in (counts["unplaced"], skipped)),
            )
        if counts["informative"] * 100 < counts["read"] - counts["foreign"] - counts["deleted"]:
            log.warning(
                "only %s of %s proteins have a signature or EC number, so few calls were possible; "
                "run InterProScan, or Bakta with its full database",
                *(f"{counts[key]:,}" for key in ("informative", "read")),
            )
        if counts["unseen"] * 2 > counts["signatures"]:
            log.warning(
                "the model has never seen %.0f%% of the input's InterPro signatures; learn one from current data",
                100 * counts["unseen"] / counts["signatures"],
            )
        self._summarise_samples({key.removeprefix("source ") for key in counts if key.startswith("source ")})

    def _summarise_samples(self, sources: set[str]) -> None:
        for source in sorted(sources):
            if taxon := self._placer.taxa.get(source):
                log.info("%s is placed in %s (taxon %s).", source, self.taxonomy.name(taxon), taxon)
        if unmatched := sorted(sources - set(self.samples["source"])):
            log.warning("not in the sample sheet: %s", ", ".join(unmatched))

    def fingerprint(self) -> str:
        """Stands for everything but the input that decides the results."""
        decisive = (
            self.caller.rules,
            self.caller.ec_rules,
            self._placer.taxon,
            self._placer.taxa,
            self._unifire,
        )
        return blake2b(repr(decisive).encode(), digest_size=16).hexdigest()


def annotate(
    inputs: Inputs,
    *,
    model: PathLike | Model | None = None,
    taxon: str | int | None = None,
    samples: PathLike | Iterable[PathLike] = (),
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
        samples: Sheets that give each genome's taxon: plain, GTDB-Tk's or CheckM2's.
        min_score: Leave out calls that score lower. The default is the model's own threshold.
        kinds: Any of "pathway", "ec", "keyword", "go" and an imported rule's types, or "all".
            The default is pathways, or everything for a model that has no pathway rules.
        vocab: A folder of vocabularies.
        scheduler: The address of a Dask scheduler whose workers can read the input files.

    Raises:
        DataError: An input cannot be read, or the taxon is unknown or outside the model's scope.

    The whole result is held in memory; `write_annotations` streams it to a file instead.
    """
    annotator = Annotator(model, taxon=taxon, samples=samples, min_score=min_score, kinds=kinds, vocab=vocab)
    parts = list(spread(inputs, annotator, table=PROTEINS, columns=annotator.columns, scheduler=scheduler))
    annotator.summarise(sum((part.counts for part in parts), Counter()))
    return pl.concat(part.frame for part in parts)


def write_annotations(
    inputs: Inputs,
    output: PathLike | None,
    *,
    format: str | None = None,
    model: PathLike | Model | None = None,
    taxon: str | int | None = None,
    samples: PathLike | Iterable[PathLike] = (),
    min_score: float | None = None,
    kinds: str | Collection[str] | None = None,
    vocab: PathLike | None = None,
    scheduler: str | None = None,
) -> Counter[str]:
    """Stream `annotate`'s table to a file, a folder or (None) standard output, and return its counts.

    `format` is a table format, or "unifire" for UniFIRE's layout; the default is by extension, else TSV.
    A folder gets a file for each input, and a run into it resumes where an earlier one stopped.
    """
    refuse_overwrite(output, [model, *as_list(samples)])
    unifire = format == "unifire"
    annotator = Annotator(
        model, taxon=taxon, samples=samples, min_score=min_score, kinds=kinds, vocab=vocab, unifire=unifire
    )
    counts = deliver(
        inputs,
        annotator,
        table=PROTEINS,
        columns=annotator.columns,
        scheduler=scheduler,
        output=output,
        format="tsv" if unifire else format,
        settings=annotator.fingerprint(),
    )
    annotator.summarise(counts)
    return counts


def _read_samples(samples: PathLike | Iterable[PathLike]) -> pl.DataFrame:
    if paths := [path for path in as_list(samples) if not isinstance(path, pl.DataFrame)]:
        from biocurate.formats.samples import read_samples  # the spreadsheet readers are slow to import

        return read_samples(paths)
    return pl.DataFrame(
        schema={
            "source": pl.String,
            "taxon": pl.String,
            "completeness": pl.Float64,
            "contamination": pl.Float64,
        }
    )


def _kinds(model: Model, asked: str | Collection[str] | None) -> frozenset[str]:
    offered = frozenset(each.kind for rule in (*model.rules, *model.ec_rules) for each in rule.annotations)
    if not asked:
        return offered & {"pathway"} or offered
    kinds = frozenset([asked] if isinstance(asked, str) else asked)
    if missing := kinds - offered - {"all"}:
        raise DataError(f"the model has no rules for {', '.join(sorted(missing))}; it has {sorted(offered)}")
    return offered if "all" in kinds else kinds


def _needing_a_taxon(rules: Iterable[Rule]) -> int:
    clauses = (clause for rule in rules for clause in rule.clauses)
    return sum(any(condition.field == "taxon" for condition in clause.conditions) for clause in clauses)
