"""Sample sheets: a plain table of genomes and taxa, GTDB-Tk's summaries and CheckM2's report."""

from collections.abc import Iterable, Sequence

import polars as pl

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.reading import source_name
from biocurate.formats.sheets import header_key, read_sheet

# The headers that may hold each fact; the first that a row fills in wins.
_GENOME = ("user_genome", "source", "genome", "genome id", "sample", "sample id", "bin", "bin id", "file", "name")
_TAXON = (
    *("taxon id", "taxid", "tax id", "ncbi taxid", "ncbi taxon id", "taxonomy id", "taxon"),
    *("classification", "lineage", "taxonomy", "organism", "species", "scientific name"),
)
_PERCENTAGES = ("completeness", "contamination")
_MISSING = ("", "n/a", "na", "-", "none", "unknown", "unclassified")
_SCHEMA = {"source": pl.String, "taxon": pl.String, "completeness": pl.Float64, "contamination": pl.Float64}


def read_samples(paths: Iterable[PathLike]) -> pl.DataFrame:
    """One row per genome: `source`, `taxon` (text), `completeness` and `contamination` (percentages).

    Several sheets are merged by genome, and what none of them gives is null.
    """
    genomes: dict[str, dict[str, object]] = {}
    for path in paths:
        for source, facts in _rows(path):
            known = genomes.setdefault(source, {"source": source})
            for fact, value in facts.items():
                if known.setdefault(fact, value) != value:
                    clash = f"gives {source} the {fact} {value}, but an earlier row or sheet gives {known[fact]}"
                    raise DataError(f"{clash}; keep one of them", str(path))
    return pl.DataFrame(list(genomes.values()), schema=_SCHEMA)


def _rows(path: PathLike) -> Iterable[tuple[str, dict[str, object]]]:
    sheet = read_sheet(path, [header_key(name) for name in (*_GENOME, *_TAXON, *_PERCENTAGES)])
    genome, taxon = _present(sheet, _GENOME), _present(sheet, _TAXON)
    if not genome or not (taxon or _present(sheet, _PERCENTAGES)):
        raise DataError(
            f"a sample sheet needs a 'genome' column and a 'taxon' or 'completeness' column; "
            f"found {', '.join(sheet.columns[:8])}",
            str(path),
        )
    for row in sheet.iter_rows(named=True):
        name = (row[genome[0]] or "").strip()
        if not name:
            continue
        cells = {key: text for key, cell in row.items() if (text := (cell or "").strip()).lower() not in _MISSING}
        facts: dict[str, object] = {
            key: _percentage(cells[key], f"the {key} of {name}", path) for key in _PERCENTAGES if key in cells
        }
        if taxa := [cells[key] for key in taxon if key in cells]:
            # GTDB-Tk writes "Unclassified Bacteria", and spreadsheets turn 562 into 562.0.
            facts["taxon"] = taxa[0].removeprefix("Unclassified ").removesuffix(".0")
        yield source_name(name), facts


def _present(sheet: pl.DataFrame, headers: Sequence[str]) -> list[str]:
    return [key for key in map(header_key, headers) if key in sheet.columns]


def _percentage(text: str, what: str, path: PathLike) -> float:
    try:
        value = float(text.removesuffix("%").replace(",", "."))
    except ValueError:
        raise DataError(f"{what} is {text!r}; give a percentage such as 97.5", str(path)) from None
    return value
