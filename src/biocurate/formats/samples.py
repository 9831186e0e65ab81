"""Sample sheets: a plain table of genomes and taxa, GTDB-Tk's summaries and CheckM2's report."""

import re
from collections.abc import Iterable, Iterator

import polars as pl

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.reading import source_names
from biocurate.formats.sheets import LINE, read_sheet

# The headers, as `sheets.header_key` spells them, that may hold each fact. The first that is there wins.
_GENOME = (
    *("usergenome", "source", "genome", "genomeid", "genomename", "sample", "sampleid", "samplename"),
    *("bin", "binid", "mag", "file", "filename", "name", "id"),
)
_TAXON = (
    *("taxonid", "taxid", "ncbitaxid", "ncbitaxonid", "taxonomyid", "taxon"),
    *("classification", "lineage", "taxonomy", "organism", "species", "scientificname"),
)
_PERCENTAGES = ("completeness", "contamination")
_MISSING = ("", "n/a", "#n/a", "na", "nan", "null", "-", "none", "unknown", "unclassified")
_SCHEMA = {"source": pl.String, "taxon": pl.String, "completeness": pl.Float64, "contamination": pl.Float64}


def read_samples(paths: Iterable[PathLike]) -> pl.DataFrame:
    """One row per genome: `source`, `taxon` (text), `completeness` and `contamination` (percentages).

    Several sheets are merged by genome, and what none of them gives is null.
    """
    genomes: dict[str, dict[str, object]] = {}
    for path in paths:
        for source, line, facts in _rows(path):
            known = genomes.setdefault(source, {"source": source})
            for fact, value in facts.items():
                if known.setdefault(fact, value) != value:
                    clash = f"{source} has the {fact} {value} here, but {known[fact]} earlier"
                    raise DataError(f"{clash}; keep one of them", str(path), line)
    samples = pl.DataFrame(list(genomes.values()), schema=_SCHEMA)
    if 0 < max(samples["completeness"].drop_nulls(), default=0) <= 1:
        raise DataError("no completeness in the sample sheets is above 1; give percentages, such as 97.5")
    return samples


def _rows(path: PathLike) -> Iterator[tuple[str, int, dict[str, object]]]:
    sheet = read_sheet(path, (*_GENOME, *_TAXON, *_PERCENTAGES))
    genome = next((key for key in _GENOME if key in sheet.columns), None)
    if genome is None or not {*_TAXON, *_PERCENTAGES} & set(sheet.columns):
        found = ", ".join(sheet.drop(LINE).columns[:8])
        raise DataError(
            f"a sample sheet needs the columns 'genome' and 'taxon' (or 'completeness'); found {found}",
            str(path),
        )
    sheet = sheet.filter(pl.col(genome) != "")
    for source, row in zip(source_names(sheet[genome].to_list()), sheet.iter_rows(named=True), strict=True):
        given = {
            key: row[key] for key in (*_TAXON, *_PERCENTAGES) if row.get(key, "").lower() not in _MISSING
        }
        facts: dict[str, object] = {}
        if taxon := next((given[key] for key in _TAXON if key in given), None):
            # GTDB-Tk writes "Unclassified Bacteria", and spreadsheets turn 562 into 562.0.
            facts["taxon"] = re.sub(r"^Unclassified |(?<=\d)[.,]0+$", "", taxon)
        for key in (key for key in _PERCENTAGES if key in given):
            try:
                facts[key] = _percentage(given[key], key)
            except ValueError:
                problem = f"the {key} of {source} is {given[key]!r}; give a percentage such as 97.5"
                raise DataError(problem, str(path), row[LINE]) from None
        yield source, row[LINE], facts


def _percentage(text: str, key: str) -> float:
    value = float(text.removesuffix("%").replace(",", "."))
    if not 0 <= value <= (100 if key == "completeness" else 10_000):  # a bin may hold many genomes
        raise ValueError(text)
    return value
