"""RIS as reference managers and databases export it, and Web of Science's plain-text cousin."""

import re
from collections.abc import Sequence
from functools import partial

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format
from biocurate.formats.identifiers import as_doi, as_pmcid, as_pmid
from biocurate.formats.record_tables import identify_papers
from biocurate.formats.sheets import LINE
from biocurate.formats.tagged import DASH, SPACE, TAG, VALUE, by_record, every, first, read_fields, year
from biocurate.tables import PAPERS

_RIS_OPENING = f"[A-Z][A-Z0-9]{SPACE}{{1,2}}{DASH}"
_WOS_OPENING = r"(?:[A-Z][A-Z0-9] |E[RF]\b)"
_WOS_TAGS = {"PT": "TY", "SO": "T2", "JI": "J2", "DI": "DO", "DE": "KW", "DT": "M3", "C1": "AD", "DA": "Y2"}
_TAGS = "TI T1 CT ST BT AB N2 T2 JF JO JA J2 PY Y1 DA AU A1 KW M3 DO UR L2 AN ID PM C2 C5 DB DP N1"
_ITEM = pl.element()


def detect(head: bytes) -> Format | None:
    if re.match(rb"\s*FN .*\nVR ", head):
        return Format("Web of Science", PAPERS, partial(_parse, _WOS_OPENING, _WOS_TAGS), _cut)
    if re.search(rb"^TY  ?-(?: +[A-Za-z_ ]*)?\r?\n", head[:8192], re.MULTILINE):
        return Format("RIS", PAPERS, partial(_parse, _RIS_OPENING, {}), _cut)
    return None


def _cut(data: bytes) -> int:
    end = len(data)
    while (end := data.rfind(b"\nER", 0, end)) >= 0:
        if closing := re.match(rb"\nER(?:  ?- *)?\r?\n", data[end : end + 20]):
            return end + closing.end()
    return 0


def _parse(opening: str, renamed: dict[str, str], block: Block, columns: Sequence[str]) -> pl.DataFrame:
    fields = _inside_records(read_fields(block, opening).with_columns(TAG.replace(renamed)), block)
    # In these fields semicolons separate items, and so do line breaks, unless they only wrap a long line.
    line_an_item = TAG.is_in(["AU"] if renamed else ["AU", "KW"])
    marked = (
        pl.when(line_an_item).then(VALUE.str.replace_all("\n", ";")).when(TAG.is_in(["KW", "UR"])).then(VALUE)
    )
    fields = fields.with_columns(value=pl.coalesce(marked.str.split(";"), pl.concat_list(VALUE))).explode(
        "value"
    )
    links = every("UR", "L2")
    verdict = pl.col("N1").list.join(" ").str.extract("ASReview_(?:ir)?relevant", 0)
    papers = by_record(fields, _TAGS).select(
        title=first("TI", "T1", "CT", "ST", "BT"),
        abstract=pl.coalesce("AB", "N2").list.join(" "),
        journal=first("JF", "T2", "JO", "JA", "J2"),
        journal_abbreviation=first("J2", "JA"),
        year=year("PY", "Y1", "DA"),
        pmid=_pmid(links),
        pmcid=as_pmcid(first("C2")),
        doi=pl.coalesce(as_doi(first("DO")), links.list.eval(as_doi(_ITEM)).list.drop_nulls().list.first()),
        authors=pl.coalesce("AU", "A1"),
        keywords="KW",
        publication_types="M3",
        label=verdict.replace({"ASReview_relevant": "1", "ASReview_irrelevant": "0"}),
    )
    return identify_papers(papers)


def _inside_records(fields: pl.DataFrame, block: Block) -> pl.DataFrame:
    """Number the records, and drop what exporters put between them."""
    is_open = pl.when(TAG.is_in(["TY", "ER"])).then(TAG == "TY").forward_fill().fill_null(False)
    inside = fields.with_columns(record=(TAG == "TY").cum_sum()).filter(is_open)
    is_ended = pl.when(TAG.is_in(["TY", "ER"])).then(TAG == "ER").backward_fill()
    for line in fields.filter(~is_open, is_ended, TAG.is_in(["TI", "T1", "AB"]))[LINE]:
        raise DataError("this record has no TY line at its start; export it again", block.file, line)
    if block.last and inside.height and inside[LINE][-1] == fields[LINE][-1]:
        line = inside.filter(TAG == "TY")[LINE][-1]
        raise DataError(
            "the last record has no ER line, so it is cut short; export it again", block.file, line
        )
    return inside


def _pmid(links: pl.Expr) -> pl.Expr:
    """Each exporter has its own place for the PMID, where others keep numbers that are not PMIDs."""
    provider = every("DB", "DP").list.join(" ")
    from_pubmed = provider.str.contains("(?i)nlm|pubmed|medline")
    from_embase = provider.str.contains("(?i)embase")
    spelled = pl.concat_list(links, every("AN").list.filter(_ITEM.str.contains("(?i)pmid|pubmed")))
    return pl.coalesce(
        as_pmid(first("PM")),
        pl.when(from_pubmed & ~from_embase).then(as_pmid(first("AN"))),
        pl.when(provider.str.contains("(?i)ovid medline")).then(as_pmid(first("ID"))),
        pl.when(from_embase).then(as_pmid(first("C5"))),
        pl.when(~from_pubmed).then(as_pmid(first("C2"))),  # Scopus
        spelled.list.eval(as_pmid(_ITEM)).list.drop_nulls().list.first(),
        pl.col("N1").list.join(" ").str.extract(r"\bPMID: ?([0-9]+)"),
    )
