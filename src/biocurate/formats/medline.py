"""MEDLINE text, which PubMed exports as .nbib and as "PubMed format"."""

import re
from collections.abc import Sequence

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format
from biocurate.formats.identifiers import as_pmcid, as_pmid
from biocurate.formats.sheets import LINE
from biocurate.formats.tagged import (
    DASH,
    RECORD,
    SPACE,
    TAG,
    VALUE,
    by_record,
    every,
    first,
    read_fields,
    year,
)
from biocurate.tables import PAPERS

_OPENING = f"(?:[A-Z]{{4}}|[A-Z]{{3}}{SPACE}|[A-Z]{{2}}{SPACE}{SPACE}){DASH}"
_TAGS = "PMID TI TT BTI AB JT TA DP PMC AID LID RIN AU FAU MH RN OT PT"
_ITEM = pl.element()


def detect(head: bytes) -> Format | None:
    start = head[:4096].decode(errors="replace")
    found = re.search(rf"^PMID-\s*[0-9]+\s*\n{_OPENING}", start, re.MULTILINE)
    return Format("MEDLINE", PAPERS, _parse, _cut) if found else None


def _cut(data: bytes) -> int:
    end = data.rfind(b"\nPMID-")
    before = data.rfind(b"\n", 0, max(end, 0))
    return (before if data.startswith(b"PMC -", before + 1) else end) + 1


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    # PubMed Central puts its own id on the line before the PMID.
    leads = ((TAG == "PMC") & (TAG.shift(-1) == "PMID") & ~VALUE.str.contains("\n")).fill_null(False)
    starts = leads | ((TAG == "PMID") & ~leads.shift(fill_value=False))
    fields = read_fields(block, _OPENING).with_columns(record=starts.cum_sum()).filter(RECORD > 0)
    _check(fields, block)
    # "0 (Name)" or "EC 1.1.1.1 (Name)"; a heading is "*Name/qualifier".
    chemical = _ITEM.str.replace(r"^[^(]*\(", "").str.strip_suffix(")")
    heading = _ITEM.str.replace("/.*", "").str.strip_prefix("*")
    dois = every("AID", "LID").list.filter(_ITEM.str.ends_with("[doi]"))
    return by_record(fields.with_columns(TAG.replace("CN", "AU")), _TAGS).select(
        id=as_pmid(first("PMID")),
        pmid=as_pmid(first("PMID")),
        title=first("TI", "TT", "BTI"),
        abstract=pl.col("AB").list.join(" "),
        journal=first("JT"),
        journal_abbreviation=first("TA"),
        year=year("DP"),
        pmcid=as_pmcid(first("PMC")),
        doi=dois.list.first().str.strip_suffix("[doi]").str.strip_chars(),
        retracted=pl.col("RIN").is_not_null() | pl.col("PT").list.contains("Retracted Publication"),
        authors=pl.coalesce("AU", "FAU"),
        mesh=pl.col("MH").list.eval(heading),
        chemicals=pl.col("RN").list.eval(chemical),
        keywords=pl.col("OT").list.eval(_ITEM.str.strip_prefix("*")),
        publication_types="PT",
    )


def _check(fields: pl.DataFrame, block: Block) -> None:
    pmids = fields.filter(TAG == "PMID")
    for line, value in (
        pmids.filter(as_pmid(VALUE.str.strip_chars()).is_null()).select(LINE, VALUE).iter_rows()
    ):
        raise DataError(f"expected a PMID, found {value.strip()[:40]!r}", block.file, line)
    for line in fields.filter(TAG == "TI").filter(~RECORD.is_first_distinct())[LINE]:
        raise DataError("this title's record has no PMID line; export it again", block.file, line)
    # The format has no end mark, but PubMed ends each article with its SO line.
    cited = fields.group_by(RECORD, maintain_order=True).agg(TAG.is_in(["SO", "BTI"]).any())["tag"]
    others_needed = 3 if block.data.endswith(b"\n") else 1
    if block.last and cited.len() > others_needed and cited.head(-1).all() and not cited[-1]:
        raise block.error("the file ends in the middle of a record; export it again", len(block.data))
