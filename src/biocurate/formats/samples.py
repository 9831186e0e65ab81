"""Sample sheets: a plain table of genomes and taxa, GTDB-Tk's summaries and CheckM2's report."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.reading import Input, Inputs, as_list, source_name, source_names
from biocurate.formats.sheets import LINE, header_key, read_sheet

log = logging.getLogger(__name__)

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


def read_samples(sheets: Inputs = (), inputs: Inputs = ()) -> pl.DataFrame:
    """One row per genome: `source`, `taxon` (text), `completeness` and `contamination` (percentages).

    Several sheets are merged by genome, and what none of them gives is null. A row that names one of
    `inputs` by its path or folder is also given under that input's own name.
    """
    genomes: dict[str, dict[str, object]] = {}
    for sheet in as_list(sheets):
        file = "samples" if isinstance(sheet, pl.DataFrame) else str(sheet)
        if not (rows := list(_rows(_cells(sheet), file))):
            log.warning("%s names no genome", file)
        names = _sources([name for name, *_ in rows], as_list(inputs))
        for name, line, facts in rows:
            for source in names[name]:
                known = genomes.setdefault(source, {"source": source})
                for fact, value in facts.items():
                    if known.setdefault(fact, value) != value:
                        clash = f"{source} has the {fact} {value} here, but {known[fact]} earlier"
                        raise DataError(f"{clash}; keep one of them", file, line)
    samples = pl.DataFrame(list(genomes.values()), schema=_SCHEMA)
    if 0 < max(samples["completeness"].drop_nulls(), default=0) <= 1:
        raise DataError("no completeness in the sample sheets is above 1; give percentages, such as 97.5")
    return samples


def _sources(names: Sequence[str], inputs: Sequence[Input]) -> dict[str, list[str]]:
    """What each genome of a sheet is called in results. An ambiguous name fits no input."""
    sources = {name: [source] for name, source in zip(names, source_names(names), strict=True)}
    listed = {source for (source,) in sources.values()}
    # Windows' paths may be written with either slash.
    rows = _unique_tails({name: (*PureWindowsPath(name).parent.parts, _stem(name)) for name in sources})
    paths = {
        source: Path(given).absolute()
        for given, source in zip(inputs, source_names(inputs), strict=True)
        if not isinstance(given, pl.DataFrame) and given != "-"
    }
    files = _unique_tails({source: (*path.parent.parts, source_name(path)) for source, path in paths.items()})
    folders = _unique_tails({source: path.parent.parts for source, path in paths.items()})
    for tail, source in (*files.items(), *folders.items()):
        if tail in rows and source not in listed:
            sources[rows[tail]].append(source)
            listed.add(source)
    return sources


def _stem(name: str) -> str:
    return source_name(PureWindowsPath(name).name)


def _unique_tails(paths: dict[str, tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """The ends of paths that only one of them has, each path's longest first, with that path's key."""
    # macOS keeps the accents of file names apart from their letters.
    plain = {key: [unicodedata.normalize("NFKC", part).casefold() for part in paths[key]] for key in paths}
    tails = [(tuple(parts[start:]), key) for key, parts in plain.items() for start in range(len(parts))]
    uses = Counter(tail for tail, _ in tails)
    return {tail: key for tail, key in tails if uses[tail] == 1}


def _cells(sheet: Input) -> pl.DataFrame:
    if not isinstance(sheet, pl.DataFrame):
        return read_sheet(sheet, (*_GENOME, *_TAXON, *_PERCENTAGES))
    flat = (column for column in sheet if not column.dtype.is_nested())
    cells = {header_key(column.name): column.cast(pl.String).fill_null("") for column in flat}
    return pl.DataFrame(cells).with_row_index(LINE, offset=1)


def _rows(sheet: pl.DataFrame, file: str) -> Iterator[tuple[str, int, dict[str, object]]]:
    genome = next((key for key in _GENOME if key in sheet.columns), None)
    if genome is None or not {*_TAXON, *_PERCENTAGES} & set(sheet.columns):
        found = ", ".join(sheet.drop(LINE).columns[:8])
        raise DataError(
            f"a sample sheet needs the columns 'genome' and 'taxon' (or 'completeness'); found {found}", file
        )
    for row in sheet.filter(pl.col(genome) != "").iter_rows(named=True):
        source = row[genome]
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
                raise DataError(problem, file, row[LINE]) from None
        yield source, row[LINE], facts


def _percentage(text: str, key: str) -> float:
    value = float(text.removesuffix("%").replace(",", "."))
    if not 0 <= value <= (100 if key == "completeness" else 10_000):  # a bin may hold many genomes
        raise ValueError(text)
    return value
