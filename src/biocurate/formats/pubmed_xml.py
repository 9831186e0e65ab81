"""PubMed XML: baseline and update files and efetch replies, with articles, books and deletions.

Each field is found in the text of whole records, so references, affiliations and grants are never built.
"""

from collections.abc import Callable, Sequence

import polars as pl

from biocurate.formats import xml_text
from biocurate.formats.blocks import Block, Format
from biocurate.formats.xml_text import attribute, element, start_tag, text
from biocurate.tables import PAPERS

_ROOT = "PubmedArticleSet"
_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation")
_XML = pl.col("xml")
_ITEM = pl.element()


def detect(head: bytes) -> Format | None:
    if xml_text.root_name(head) != _ROOT:
        return None
    return Format("PubMed XML", PAPERS, _parse, xml_text.cut_records(*_RECORDS))


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    records = xml_text.records(block, _ROOT, *_RECORDS).to_frame("xml")
    records = records.with_columns(deleted=_XML.str.starts_with("<DeleteCitation"))
    if records["deleted"].any():  # a row for each PMID
        pmids = pl.when("deleted").then(_XML).str.extract_all(element("PMID"))
        records = records.with_columns(xml=pl.coalesce(pmids, pl.concat_list(_XML))).explode("xml")
    pmid = pl.col("pmid")
    papers = (
        records.lazy()
        .with_columns(
            pmid=_XML.str.extract(f"{element('PMID')}|<CommentsCorrections", 0), id_lists=_own_id_lists()
        )
        .select(
            "deleted",
            *(field().alias(name) for name, field in _FIELDS.items() if name in columns),
            id=text(pmid),
            pmid=text(pmid),
            version=attribute(pmid, "Version").cast(pl.Int32, strict=False),
        )
        .collect(engine="in-memory")
    )
    for row in (~papers["id"].str.contains("^[0-9]+$").fill_null(False)).arg_true():
        start = block.data.find(records["xml"][row][:400].encode())
        raise block.error("a record has no PMID; download the file again", max(start, 0))
    return papers


def _first(markup: pl.Expr, name: str, **attributes: str) -> pl.Expr:
    return markup.str.extract(element(name, **attributes), 0)


def _first_text(*names: str) -> pl.Expr:
    """The text of the first of these elements that has any."""
    return pl.coalesce(text(_first(_XML, name)).replace("", None) for name in names)


def _texts(name: str) -> pl.Expr:
    return _XML.str.extract_all(element(name)).list.eval(text(_ITEM)).list.filter(_ITEM != "")


def _own_id_lists() -> pl.Expr:
    """The paper's ArticleIdLists, not those of its references. An article has one, before them."""
    first = _XML.str.extract(f"{element('ArticleIdList')}|<Reference", 0)
    is_usual = _XML.str.starts_with("<PubmedArticle") & first.str.starts_with("<ArticleIdList")
    others = pl.when(~is_usual).then(_XML).str.replace_all(element("Reference"), "")
    return pl.coalesce(others.str.extract_all(element("ArticleIdList")).list.join(""), first)


def _article_id(kind: str) -> pl.Expr:
    return text(_first(pl.col("id_lists"), "ArticleId", IdType=kind)).replace("", None)


def _doi() -> pl.Expr:
    locations = _XML.str.extract_all(element("ELocationID", EIdType="doi"))
    valid = locations.list.filter(~_ITEM.str.contains(start_tag("ELocationID", ValidYN="N")))
    return pl.coalesce(_article_id("doi"), text(valid.list.first()))


def _abstract() -> pl.Expr:
    """The sections, each after its label, as PubMed shows them."""
    sections = _first(_XML, "Abstract").str.extract_all(element("AbstractText"))
    label = attribute(_ITEM, "Label").str.strip_chars().replace(["", "UNLABELLED"], None)
    section = pl.concat_str(label + ": ", text(_ITEM), ignore_nulls=True).str.strip_chars_end(" ")
    return sections.list.eval(section).list.filter(_ITEM != "").list.join(" ")


def _year() -> pl.Expr:
    return _first(_XML, "PubDate").str.extract("[0-9]{4}", 0).cast(pl.Int32)


def _authors() -> pl.Expr:
    """ "Smith JA", as in PubMed's other exports. A chapter's own list comes after its book's."""
    lists = _XML.str.extract_all(element("AuthorList"))
    own = lists.list.filter(~_ITEM.str.contains(r"\A" + start_tag("AuthorList", Type="editors"))).list.last()
    parts = "".join(rf"(?:\s*{element(name)})?" for name in ("ForeName", "Initials", "Suffix"))
    names = own.str.extract_all(f"{element('LastName')}{parts}|{element('CollectiveName')}")
    short = _ITEM.str.replace(r"<ForeName[^>]*>[^<]*</ForeName\s*>\s*<Initials", "<Initials")
    spaced = short.str.replace_many(["<ForeName", "<Initials", "<Suffix"], [" <"])
    return names.list.eval(text(spaced)).list.filter(_ITEM != "")


def _retracted() -> pl.Expr:
    marks = {
        "D016441": start_tag("PublicationType", UI="D016441"),
        "Retracted Publication": start_tag("PublicationType") + "Retracted Publication",  # no UI before 2015
        "RetractionIn": start_tag("CommentsCorrections", RefType="RetractionIn"),
    }
    # Searching for the rare words first is much faster than for the tags.
    return pl.any_horizontal(
        pl.when(_XML.str.contains(word, literal=True)).then(_XML).str.contains(mark)
        for word, mark in marks.items()
    )


_FIELDS: dict[str, Callable[[], pl.Expr]] = {
    "title": lambda: _first_text("ArticleTitle", "VernacularTitle", "BookTitle"),
    "abstract": _abstract,
    "journal": lambda: text(_first(_first(_XML, "Journal"), "Title")),
    "journal_abbreviation": lambda: _first_text("MedlineTA", "ISOAbbreviation"),
    "year": _year,
    "pmcid": lambda: _article_id("pmc"),
    "doi": _doi,
    "retracted": _retracted,
    "authors": _authors,
    "mesh": lambda: _texts("DescriptorName"),
    "chemicals": lambda: _texts("NameOfSubstance"),
    "keywords": lambda: _texts("Keyword"),
    "publication_types": lambda: _texts("PublicationType"),
}
