"""A model's pathway calls beside those that UniProt's own systems made."""

import logging
from collections import Counter
from dataclasses import dataclass

import polars as pl

from biocurate.annotation import comparison
from biocurate.annotation.comparison import Comparison
from biocurate.api.annotate import Annotator, distinct_inputs
from biocurate.api.spread import Part, spread
from biocurate.errors import DataError
from biocurate.files import PathLike, refuse_overwrite
from biocurate.formats.reading import Inputs
from biocurate.rules import Model
from biocurate.tables import PROTEINS

log = logging.getLogger(__name__)

_REFERENCE_KEYWORD = "Reference proteome"


def compare_rules(
    inputs: Inputs,
    *,
    model: PathLike | Model | None = None,
    reference_proteomes: bool = False,
    reviewed: bool = False,
    taxon: str | int | None = None,
    min_score: float | None = None,
    vocab: PathLike | None = None,
    scheduler: str | None = None,
    report: PathLike | None = None,
) -> Comparison:
    """Compare a model's pathway calls with the pathways that UniProtKB entries already have.

    The input is streamed; only the counts and the conflicts are kept.

    Args:
        inputs: UniProtKB entries with their InterPro ids and pathways, as paths or frames.
        model: A learned model or a rule file. The default is the starter model.
        reference_proteomes: Compare only entries with the keyword "Reference proteome".
        reviewed: Compare Swiss-Prot's entries instead of TrEMBL's, as is done if there are only those.
        taxon: The organism, for entries that do not name their own.
        min_score: Leave out calls that score lower. The default is the model's own threshold.
        vocab: A folder of vocabularies.
        scheduler: The address of a Dask scheduler whose workers can read the input files.
        report: An HTML file to write the ARBA paper's four figures to.

    Raises:
        DataError: An input cannot be read, or holds no entry to compare.
    """
    inputs = distinct_inputs(inputs)
    refuse_overwrite(report, [*inputs, model])
    annotator = Annotator(model, taxon=taxon, min_score=min_score, kinds="pathway", vocab=vocab)
    columns = sorted({*annotator.columns, *comparison.COLUMNS, "origin"})
    work = _Comparer(annotator, reference_proteomes)
    conflicts, counts = [], Counter[str]()
    for part in spread(inputs, work, table=PROTEINS, columns=columns, scheduler=scheduler):
        conflicts.append(part.frame)
        counts.update(part.counts)
    annotator.tally.check(counts)
    result = comparison.summarise(conflicts, counts, _section(counts, reviewed, work), reference_proteomes)
    annotator.tally.warn(counts)
    if not result.status["with_pathway"].sum():
        log.warning("no entry has a pathway, so every call counts as new; does the input have that column?")
    if report:
        from biocurate.report.comparison import write_report

        write_report(result, report)
    return result


@dataclass(frozen=True)
class _Comparer:
    annotator: Annotator
    reference_proteomes: bool

    def __call__(self, proteins: pl.DataFrame) -> Part:
        admitted = self.annotator.admit(proteins)
        if others := sorted(set(proteins["origin"]) - {"uniprot", ""}):
            problem = f"is output of {others[0]}, with no pathways to compare; give UniProtKB entries"
            raise DataError(problem, proteins["source"][0])
        usable = admitted.frame.with_columns(reference=pl.col("keywords").list.contains(_REFERENCE_KEYWORD))
        compared = usable.filter("reference") if self.reference_proteomes else usable
        conflicts, counts = comparison.compare_calls(compared, self.annotator.caller.call(compared))
        return Part(conflicts, counts + comparison.count_status(usable) + admitted.counts)


def _section(counts: Counter[str], reviewed: bool, work: _Comparer) -> str:
    """The section of UniProtKB whose entries are compared."""
    curated, automatic = (comparison.compared_entries(counts, each) for each in comparison.SECTIONS)
    if not curated and (reviewed or not automatic):
        having = f" with the keyword {_REFERENCE_KEYWORD!r}" if work.reference_proteomes else ""
        raise DataError(f"the input has no {'reviewed ' if reviewed else ''}entries{having} to compare")
    if reviewed or not automatic:
        log.warning("comparing reviewed entries, which the model may have been learned from")
        return comparison.SECTIONS[0]
    if curated:
        log.info("%s reviewed entries are not compared; --reviewed compares those.", f"{curated:,}")
    return comparison.SECTIONS[1]
