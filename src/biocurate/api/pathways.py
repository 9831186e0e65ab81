"""Which pathways each genome has."""

import logging
from collections import Counter
from collections.abc import Sequence

import polars as pl

from biocurate import progress
from biocurate.annotation.profile import Findings, Genome, PathwayProfile, caveats
from biocurate.annotation.scans import Scan
from biocurate.annotation.steps import StepJudge
from biocurate.api.annotate import Annotator, distinct_inputs
from biocurate.errors import DataError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.reading import Input, Inputs, as_list, map_records, source_names
from biocurate.formats.samples import read_samples
from biocurate.parallel import map_shards
from biocurate.rules import Model
from biocurate.tables import PROTEINS
from biocurate.vocab.store import Vocabularies

log = logging.getLogger(__name__)


def pathways(
    inputs: Inputs,
    *,
    model: PathLike | Model | None = None,
    taxon: str | int | None = None,
    samples: Inputs = (),
    min_score: float | None = None,
    vocab: PathLike | None = None,
    report: PathLike | None = None,
) -> PathwayProfile:
    """Count, for each genome and route, the steps that are found, not detected and unknown.

    A step is not detected only if it has a rule that could have fired in that input.

    Args:
        inputs: A path or frame for each genome: InterProScan, Bakta, Prokka or eggNOG-mapper output, or a
            UniProtKB proteome. A table with a `source` column may hold several genomes.
        model: A learned model or a rule file. The default is the starter model.
        taxon: The NCBI id or name of the organism, for genomes that `samples` does not place.
        samples: Sheets that give each genome's taxon and completeness: plain, GTDB-Tk's or CheckM2's.
        min_score: Leave out calls that score lower. The default is the model's own threshold.
        vocab: A folder of vocabularies.
        report: Also write a self-contained HTML report here.

    Returns:
        A profile whose `routes` is the table, and whose `wide()` has a row for each genome.

    Raises:
        DataError: An input cannot be read, the model has no pathway rules, or is not made for the organism.
    """
    given, samples = distinct_inputs(inputs), as_list(samples)
    refuse_overwrite(report, [*given, model, *samples])
    sheet = read_samples(samples, given)
    annotator = Annotator(
        model, taxon=taxon, samples=sheet, min_score=min_score, kinds="pathway", vocab=vocab
    )
    folds = set(Vocabularies(vocab).interpro.filter(type="Homologous_superfamily")["id"])
    judge = StepJudge(annotator.model, annotator.min_score, folds)
    columns = sorted({*annotator.columns, *judge.columns, *Scan.COLUMNS, "origin"})

    def assess(named: tuple[Input, str]) -> list[tuple[Findings | None, Counter[str]]]:
        item, name = named
        blocks = map_records(item, lambda block: block, table=PROTEINS, columns=columns, sources=[name])
        if (proteins := pl.concat(blocks)).is_empty():
            raise DataError("holds no proteins", name)
        return [_assess(part, annotator, judge) for part in proteins.partition_by("source")]

    findings, counts = [], Counter[str]()
    with progress.track("genomes", len(given)) as advance:
        for results in map_shards(assess, zip(given, source_names(given), strict=True)):
            findings += [found for found, _ in results if found]
            counts.update(sum((counted for _, counted in results), Counter()))
            advance(1)
    _check_genomes([each.genome.source for each in findings])
    annotator.summarise(counts)
    for caveat in caveats(each.genome for each in findings):
        log.warning("%s", caveat)

    profile = PathwayProfile.gather(findings, judge, annotator.model, annotator.min_score)
    if report is not None:
        from biocurate.report.pathways import write_report

        write_report(profile, report)
    return profile


def _assess(
    proteins: pl.DataFrame, annotator: Annotator, judge: StepJudge
) -> tuple[Findings | None, Counter[str]]:
    source = proteins["source"][0]
    admitted = annotator.admit(proteins)
    usable = admitted.frame
    if usable.is_empty():
        log.warning("%s is left out: the model is made for none of its proteins", source)
        return None, admitted.counts
    # A tool may rightly find nothing, as Bakta's light database does, but such a table lacks a column.
    if usable["origin"][0] in ("uniprot", ""):
        annotator.tally.check(admitted.counts)
    part = annotator.call(admitted)
    lineages = [each for each in usable["lineage_ids"].unique().sort().to_list() if each]
    lineage = _common(lineages)
    sample = next(annotator.samples.filter(source=source).iter_rows(named=True), {})
    scan, taxonomy = Scan.of(usable), annotator.taxonomy
    genome = Genome(
        source,
        scan,
        tuple(map(taxonomy.name, lineage)),
        next((taxonomy.name(each) for each in lineage if taxonomy.rank(each) == "phylum"), ""),
        lineage[-1] if lineage else None,
        len({each for own in lineages for each in own if taxonomy.rank(each) == "genus"}),
        sample.get("completeness"),
        sample.get("contamination"),
        judge.unfit(scan, sample.get("completeness")),
    )
    reasons, near_misses = judge.judge(usable, scan, lineage, genome.unfit)
    return Findings(genome, part.frame, reasons, near_misses), part.counts


def _common(lineages: Sequence[Sequence[str]]) -> list[str]:
    """The taxa that all placed proteins share: a proteome may mix a species with its strains."""
    first, *others = lineages or [[]]
    shared = set(first).intersection(*others)
    return [taxon for taxon in first if taxon in shared]


def _check_genomes(sources: Sequence[str]) -> None:
    if not sources:
        raise DataError(
            "the model is made for none of these organisms; learn one with: biocurate rules learn"
        )
    if repeated := [source for source, count in Counter(sources).items() if count > 1]:
        raise DataError(
            f"the genome {repeated[0]} is in more than one input; give each once, under its own name"
        )
