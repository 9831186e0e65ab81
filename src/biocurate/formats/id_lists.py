"""Lists and sheets of ids, TCDB's downloads among them, and picking the records that they name."""

import logging
import re
from collections.abc import Iterable, Sequence

import polars as pl

from biocurate.formats.blocks import Block, Format
from biocurate.formats.identifiers import (
    ACCESSION_HEADERS,
    ID_HEADERS,
    IDS,
    classify,
    refuse_damaged,
    with_types,
)
from biocurate.formats.reading import Input, frames_of
from biocurate.formats.sheets import LINE, Layout, block_text, find_layout, split_rows, unescape
from biocurate.tables import PROTEINS

_log = logging.getLogger(__name__)

MAX_LIST_BYTES = 64 * 2**20

_FASTA_HEADER = re.compile(r"^>(?:gnl\|TC-DB\|([^|\s]*)|(\S*))", re.MULTILINE | re.IGNORECASE)
_ID_LIKE = r"[\w.:|/-]*[0-9_][\w.:|/-]*"
_TC_NUMBER = r"^[1-9]\.[A-Z]\.[0-9]+(?:\.[0-9]+){0,3}$"
# One id in running text. A DOI may hold separators, and a prefix may stand apart.
_WORD = (
    r"(?i)(?:(?:pmid|pubmed(?: id)?|pmcid|doi|uniprot(?:kb)?)[\s:]+)?"
    r'(?:[^\s,;"]*10\.[0-9]{4,9}/[^\s,;"]+(?:;2-[\w#])?|[^\s,;"]+)'
)
_ONE_ID = r"^(?:\S+;2-\S|[0-9]{1,2},[0-9]{3},[0-9]{3})\s*$"  # despite the separators in it
_IS_OTHER = pl.col("type") == "other"
# A short number can be a year, a label or a row's number.
_IS_SURE = ~_IS_OTHER & ~pl.col("text").str.contains(r"^[0-9]{1,4}(?:\.0*)?$")


def detect(head: bytes) -> Format | None:
    text = head.decode(errors="replace")
    if re.search(r'\{\s*"', text):  # JSON behind something else
        return None
    lines = [line.strip() for line in text.splitlines()[:200] if line.strip()]
    words = classify(word for line in lines for word in re.split(r'[\s,;"]+', line)[:20])
    listed = sum(bool(re.match(rf"(?>{_ID_LIKE})(?:[\t,;]|$)", line[:200])) for line in lines)
    known = words.filter(~_IS_OTHER, pl.col("id").str.len_chars() > 4).height
    is_list = 2 * max(listed, known) >= len(lines) or find_layout(head, ID_HEADERS)
    return FORMAT if is_list else None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    if len(block.data) > MAX_LIST_BYTES:
        raise block.error(
            f"has no records, and is over the limit of {MAX_LIST_BYTES >> 20} MB for a list of ids"
        )
    ids = _ids_in(block_text(block), block.file)
    if ids.is_empty():
        raise block.error("has no ids; list accessions, PMIDs, PMCIDs or DOIs, one a line")
    return ids


FORMAT = Format("id list", IDS, _parse)


def parse_ids(text: str) -> pl.DataFrame:
    """The distinct ids in pasted text, as `id` and `type`: uniprot, pmid, pmcid, doi or other."""
    return _ids_in(re.sub(r"\r\n?", "\n", text.replace("\0", "")).removeprefix("\ufeff"), "the list")


def read_records_or_ids(given: Input) -> pl.DataFrame:
    """A file's records, or, if it only names them, their `id` and `type`."""
    frame = pl.concat(frames_of(given))
    if "type" in frame.columns:
        return frame.unique(maintain_order=True)
    if frame.columns == list(PROTEINS.schema):
        naming = {"id", "name", "entry_name", "genes", "organism", "taxon_id", "reviewed", "tcdb", "deleted"}
        content = frame.drop(*naming, "source", "origin", "label", "split")
        blank = PROTEINS.conform(frame.select("id"), content.columns)
        if frame.height and content.equals(blank):
            return classify(frame["id"]).unique(maintain_order=True)
    return frame


def read_ids(given: Input) -> pl.DataFrame:
    """The distinct ids of a list, a sheet or a file of records, as `id` and `type`."""
    frame = read_records_or_ids(given)
    return frame if "type" in frame.columns else classify(frame["id"]).unique(maintain_order=True)


def pick(records: pl.DataFrame, ids: pl.DataFrame | Iterable[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The records that `ids` name, by any id that they go by; and the `id` and `type` of those not found."""
    wanted = ids if isinstance(ids, pl.DataFrame) else classify(ids)
    asked, offered = _aliases(wanted), _aliases(records)
    found = offered.filter(pl.col("alias").is_in(asked["alias"].implode()))["row"]
    answered = asked.filter(pl.col("alias").is_in(offered["alias"].implode()))["row"]
    missing = wanted.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(answered.implode()))
    missing = missing.select("id", "type") if "type" in missing.columns else classify(missing["id"])
    return records[found.unique().sort()], missing


def _aliases(frame: pl.DataFrame) -> pl.DataFrame:
    names = [
        name for name in ("id", "pmid", "pmcid", "doi", "secondary_ids", "xrefs") if name in frame.columns
    ]
    ids = (
        frame.select(id=pl.concat_list(names)).with_row_index("row").explode("id").filter(pl.col("id") != "")
    )
    unversioned = pl.col("id").str.to_lowercase().str.replace(r"^([a-z]{2,3}_?[0-9]{5,})\.[0-9]+$", "$1")
    return with_types(ids).select("row", alias=unversioned)


def _ids_in(text: str, file: str) -> pl.DataFrame:
    if text.lstrip().startswith(">"):
        headers = pl.DataFrame({"text": list(map("".join, _FASTA_HEADER.findall(text)))}, {"text": pl.String})
        cells, are_proteins = headers.with_row_index(LINE, 1), True
    elif layout := find_layout(text[: 2**16].encode(), ID_HEADERS):
        cells, are_proteins = _cells_under_header(Block(text.encode(), file), layout)
    else:
        cells, are_proteins = _cells_without_header(text)
    refuse_damaged(cells["text"], cells[LINE], file)
    ids = _ids_of_cells(cells)
    if are_proteins:  # a number here is an NCBI GI
        ids = ids.with_columns(pl.col("type").replace("pmid", "other"))
    skipped = cells.filter(~pl.col(LINE).is_in(ids[LINE].implode()))
    if skipped.height and ids.height:
        lines, example = skipped[LINE].n_unique(), skipped["text"][0][:40]
        counted = f"{lines:,} line{'s' * (lines > 1)} without an id"
        _log.warning("%s: skipped %s%s", file, counted, f", such as {example!r}" if example else "")
    return ids.select("id", "type").unique(maintain_order=True)


def _cells_under_header(block: Block, layout: Layout) -> tuple[pl.DataFrame, bool]:
    keys = [key for key in ID_HEADERS if key in layout.keys]
    rows = layout.rows(block, keys)
    filled = (pl.when(pl.col(key).str.contains("[0-9_]") | (key == keys[-1])).then(key) for key in keys)
    cells = rows.select(LINE, text=pl.coalesce(filled))
    are_proteins = len(keys) == 1 and keys[0].removesuffix("s") in ACCESSION_HEADERS
    return cells, are_proteins


def _cells_without_header(text: str) -> tuple[pl.DataFrame, bool]:
    """Of a table, the cells of the columns that hold ids; of anything else, the lines."""
    row = pl.col("row")
    for separator in [each for each in "\t,;" if each in text or each == ";"]:
        rows = split_rows(text, separator).filter(
            row.str.contains(r"^\s*[^#\s]"), row.str.contains(r"[^\s,;]")
        )
        rows = rows.with_columns(pl.col(LINE) + 1)
        widths = rows["cells"].list.len().tail(-1)  # the first row may be a title
        is_table = (widths > 1).any() and (separator == "\t" or widths.n_unique() == 1)
        if is_table and not rows["row"].str.contains(_ONE_ID).all() and (found := _id_columns(rows)):
            return found
    return rows.select(LINE, text=unescape(row).str.strip_chars(" \t\r,;")), False


def _id_columns(rows: pl.DataFrame) -> tuple[pl.DataFrame, bool] | None:
    """The columns that are mostly known kinds of id, else the first of single words; and if it is TCDB's."""
    text = pl.col("text")
    cells = (
        rows.select(LINE, text="cells", column=pl.int_ranges(pl.col("cells").list.len()))
        .explode("text", "column")
        .with_columns(unescape(text).str.strip_chars())
    )
    columns = (
        with_types(cells.filter(text != "").with_columns(id=text))
        .group_by("column")
        .agg(
            sure=_IS_SURE.mean(), tc=text.str.contains(_TC_NUMBER).mean(), prose=text.str.contains(" ").mean()
        )
    )
    words = columns.filter(
        pl.col("tc") < 0.5, pl.col("prose") < 0.5, pl.col("column") == pl.col("column").min()
    )
    chosen = columns.filter(pl.col("sure") >= 0.5)["column"].to_list() or words["column"].to_list()
    if not chosen:
        return None
    return cells.filter(pl.col("column").is_in(chosen)).drop("column"), bool((columns["tc"] >= 0.5).any())


def _ids_of_cells(cells: pl.DataFrame) -> pl.DataFrame:
    """A cell is one id, or several, or prose with or without ids in it."""
    text, word = pl.col("text"), pl.col("id")
    whole = with_types(cells.with_row_index("cell").with_columns(id=text))
    words = whole.filter(_IS_OTHER).with_columns(text.str.extract_all(_WORD)).explode("text")
    words = with_types(words.with_columns(id=text.str.strip_chars("'[]")))
    words = words.filter(word != "", ~word.str.contains(_TC_NUMBER))

    is_numbered = text.first().str.contains(r"^[0-9]{1,4}\.$")
    is_list = (~_IS_OTHER | word.str.contains(f"^{_ID_LIKE}$")).all() & ~is_numbered
    # A lone word without digits is an id among its like, and a heading among real ids.
    is_name = (pl.len() == 1) & word.str.contains(r"^\w[\w.|-]*$") & (whole["type"] == "other").all()
    is_page_or_count = text.str.contains(r"^[0-9]{1,6}\W?$") & ~pl.col("cell").is_first_distinct()
    is_second_word = (pl.int_range(pl.len()) == 1) & is_numbered
    stands_out = _IS_SURE & (~is_page_or_count | is_second_word.over("cell"))
    kept = words.filter(stands_out | (is_list | is_name).over("cell"))
    return pl.concat([whole.filter(~_IS_OTHER), kept]).sort("cell", maintain_order=True)
