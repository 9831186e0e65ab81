"""A curator's verdicts, from a `label` column or a filled-in sample sheet."""

import polars as pl

from biocurate.errors import DataError
from biocurate.files import PathLike
from biocurate.formats.identifiers import with_types
from biocurate.formats.sheets import read_sheet

_SPELLINGS = {
    "relevant": ("1", "+1", "relevant", "covered", "yes", "y", "true", "include", "included", "positive"),
    "irrelevant": (
        "0",
        "-1",
        "irrelevant",
        "not relevant",
        "no",
        "n",
        "false",
        "exclude",
        "excluded",
        "negative",
    ),
    "interesting": ("interesting",),
    None: ("", "defer", "?"),
}
_VERDICTS = {spelling: verdict for verdict, spellings in _SPELLINGS.items() for spelling in spellings}


def verdicts(records: pl.DataFrame, file: str | None = None) -> pl.Series:
    """Each row's `label` as "relevant", "irrelevant", "interesting", or null for not judged."""
    words = records["label"].str.strip_chars().str.to_lowercase().str.replace(r"[.,]0+$", "")
    if not (odd := records.filter(~words.is_in(list(_VERDICTS)))).is_empty():
        raise DataError(
            f"the label of {odd['id'][0]} is {odd['label'][0]!r}; write relevant, irrelevant or interesting",
            file,
        )
    return words.replace_strict(_VERDICTS, return_dtype=pl.String).alias("verdict")


def read_judgements(path: PathLike) -> pl.DataFrame:
    """The judged rows of a sheet with the columns id and label, as `id` and `verdict`."""
    sheet = read_sheet(path, {"id"})
    if "label" not in sheet.columns:
        raise DataError("has no 'label' column; fill in the sheet that 'triage sample' draws", str(path))
    judged = with_types(sheet.select("id", verdicts(sheet, str(path)))).select("id", "verdict")
    judged = judged.drop_nulls().unique(maintain_order=True)
    if clashes := judged.filter(pl.col("id").is_duplicated())["id"].to_list():
        raise DataError(f"{clashes[0]} has two different labels; keep one", str(path))
    return judged
