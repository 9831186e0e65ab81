"""A plain parse of PubMed XML by exact paths, which the fast reader has to equal."""

import re

from lxml import etree

COLUMNS = [
    *(
        "id",
        "version",
        "deleted",
        "retracted",
        "title",
        "abstract",
        "journal",
        "journal_abbreviation",
        "year",
    ),
    *("pmcid", "doi", "authors", "mesh", "chemicals", "keywords", "publication_types"),
]


def parse(data):
    rows = []
    for record in etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True)):
        if record.tag == "DeleteCitation":
            rows += [_paper(etree.Element("none"), pmid) | {"deleted": True} for pmid in record]
        else:
            rows.append(_paper(record, record.find("*/PMID")))
    return rows


def _text(node):
    return "" if node is None else re.sub(r"[ \t\r\n]+", " ", "".join(node.itertext())).strip(" ")


def _section(node):
    label = node.get("Label", "").strip()
    return (_text(node) if label in ("", "UNLABELLED") else f"{label}: {_text(node)}").strip(" ")


def _author(node):
    given = node.find("Initials") if node.find("Initials") is not None else node.find("ForeName")
    parts = [node.find("CollectiveName"), node.find("LastName"), given, node.find("Suffix")]
    return " ".join(filter(None, map(_text, parts)))


def _paper(record, pmid):
    def every(*paths, read=_text):
        return [text for path in paths for node in record.xpath(path) if (text := read(node))]

    def first(*paths):
        return next(iter(every(*paths)), "")

    citation, article, book = "MedlineCitation", "MedlineCitation/Article", "BookDocument"
    year = re.search("[0-9]{4}", first(f"{article}/Journal/JournalIssue/PubDate", f"{book}/Book/PubDate"))
    lists = record.xpath(f"({article} | {book} | {book}/Book)/AuthorList[not(@Type='editors')]")
    return {
        "id": _text(pmid),
        "version": int(pmid.get("Version")) if pmid.get("Version") else None,
        "deleted": False,
        "retracted": bool(
            record.xpath(f"({article}/PublicationTypeList | {book})/PublicationType[@UI='D016441']")
            or record.xpath(f"{citation}/CommentsCorrectionsList/*[@RefType='RetractionIn']")
        ),
        "title": first(
            f"({article} | {book})/ArticleTitle",
            f"({article} | {book})/VernacularTitle",
            f"{book}/Book/BookTitle",
        ),
        "abstract": " ".join(every(f"({article} | {book})/Abstract/AbstractText", read=_section)),
        "journal": first(f"{article}/Journal/Title"),
        "journal_abbreviation": first(
            f"{citation}/MedlineJournalInfo/MedlineTA", f"{article}/Journal/ISOAbbreviation"
        ),
        "year": year and int(year[0]),
        "pmcid": first("*/ArticleIdList/ArticleId[@IdType='pmc']"),
        "doi": first(
            "*/ArticleIdList/ArticleId[@IdType='doi']",
            f"({article} | {book}/Book)/ELocationID[@EIdType='doi'][not(@ValidYN='N')]",
        ),
        "authors": list(filter(None, map(_author, lists[-1]))) if lists else [],
        "mesh": every(f"{citation}/MeshHeadingList/MeshHeading/DescriptorName"),
        "chemicals": every(f"{citation}/ChemicalList/Chemical/NameOfSubstance"),
        "keywords": every(f"({citation} | {book})/KeywordList/Keyword"),
        "publication_types": every(f"({article}/PublicationTypeList | {book})/PublicationType"),
    }
