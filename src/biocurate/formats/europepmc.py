"""A page of Europe PMC's search results, as JSON or XML, lite or core."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from biocurate.formats.blocks import Block, Format
from biocurate.formats.identifiers import IDS, classify
from biocurate.formats.json_tables import load_json
from biocurate.formats.record_tables import identify_papers
from biocurate.formats.service_replies import xml_tree
from biocurate.tables import PAPERS

# Abstracts hold both HTML and bare "<", so only tags that are known count as tags.
_HEADING = re.compile(r"<(h[1-6]|title)>([^<]*?):?</\1>")
_BREAK = re.compile(r"</?(?:p|br|div|li|ul|ol|sec|h[1-6])(?: [^<>]*)?/?>")
_INLINE = re.compile(r"</?(?:i|b|u|em|strong|sub|sup|sc|italic|bold|span|a|mml:\w+)(?: [\w:-]+=[^<>]*)?/?>")


def detect(head: bytes) -> Format | None:
    if not re.match(
        rb'\s*(?:\{.{0,8192}?"resultList"|(?:<\?xml[^>]*>\s*)?<responseWrapper)', head, re.DOTALL
    ):
        return None
    if re.search(rb'"resultType"\s*:\s*"idlist"|<resultType>idlist', head):
        return Format("Europe PMC ids", IDS, lambda block, _: classify(_parse(block, ())["id"]))
    return Format("Europe PMC", PAPERS, _parse)


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    is_json = block.data.lstrip().startswith(b"{")
    page = load_json(block.data, block.file) if is_json else _as_json(xml_tree(block))
    if not isinstance(page, dict) or "resultList" not in page:
        said = _text(page, "errMsg") or "it has no resultList"
        raise block.error(f"not a page of Europe PMC's results ({said}); download it again")
    rows = [_paper(result) for result in _find(page, "resultList", "result")]
    if not rows:
        return PAPERS.empty()
    return identify_papers(pl.DataFrame(rows, {name: PAPERS.schema[name] for name in rows[0]}))


def _as_json(node: Any) -> Any:
    if len(node) == 0:
        return node.text
    children: dict[str, list[Any]] = {}
    for child in node:
        children.setdefault(child.tag, []).append(_as_json(child))
    return children


def _find(node: Any, *path: str) -> Iterator[Any]:
    """The values at `path`, through any lists on the way. Every field is optional."""
    if isinstance(node, list):
        for item in node:
            if not isinstance(item, list):
                yield from _find(item, *path)
    elif not path:
        if node is not None:
            yield node
    elif isinstance(node, dict):
        yield from _find(node.get(path[0]), *path[1:])


def _texts(node: Any, *path: str) -> list[str]:
    return [_plain(str(value)) for value in _find(node, *path) if isinstance(value, str | int)]


def _text(node: Any, *path: str) -> str:
    return next(iter(_texts(node, *path)), "")


def _plain(markup: str) -> str:
    text = _BREAK.sub(" ", _HEADING.sub(r" \2: ", html.unescape(markup)))
    return " ".join(_INLINE.sub("", text).split())


def _paper(result: Any) -> dict[str, object]:
    source, own_id = _text(result, "source"), _text(result, "id")
    types = _texts(result, "pubTypeList", "pubType") or _text(result, "pubType").split("; ")
    links = _texts(result, "commentCorrectionList", "commentCorrection", "type")
    short_journal = _text(result, "journalInfo", "journal", "medlineAbbreviation") or _text(
        result, "journalTitle"
    )
    year = re.search("[0-9]{4}", _text(result, "pubYear"))
    return {
        "id": f"{source}:{own_id}" if source and own_id.isdigit() else own_id,  # only MED's numbers are PMIDs
        "pmid": _text(result, "pmid"),
        "pmcid": _text(result, "pmcid"),
        "doi": _text(result, "doi"),
        "title": _text(result, "title"),
        "abstract": _text(result, "abstractText"),
        "journal": _text(result, "journalInfo", "journal", "title")
        or short_journal
        or _text(result, "bookOrReportDetails", "publisher"),
        "journal_abbreviation": short_journal,
        "year": year and int(year[0]),
        "retracted": not {"retracted publication", "retraction in"}.isdisjoint(map(str.lower, types + links)),
        "authors": list(filter(None, _text(result, "authorString").removesuffix(".").split(", "))),
        "mesh": _texts(result, "meshHeadingList", "meshHeading", "descriptorName"),
        "chemicals": _texts(result, "chemicalList", "chemical", "name"),
        "keywords": _texts(result, "keywordList", "keyword"),
        "publication_types": list(filter(None, types)),
    }
