"""Replies without records, which get saved by mistake: errors, and E-utilities' lists of ids."""

import logging
import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format
from biocurate.formats.identifiers import IDS, classify
from biocurate.formats.xml_text import root_name

_log = logging.getLogger(__name__)

_ERROR = re.compile(
    rb'<ERROR>([^<]*)|"(?:error|ERROR|errMsg)"\s*:\s*"((?:[^"\\]|\\.)*)|"messages"\s*:\s*\[\s*"((?:[^"\\]|\\.)*)'
)


def detect(head: bytes) -> Format | None:
    """Comes after every XML format with records, so it also refuses the XML that is left."""
    root = root_name(head)
    is_short_json = head.lstrip().startswith(b"{") and len(head) < 2048 and b'"title"' not in head
    if (root or is_short_json) and (error := _ERROR.search(head)):
        said = " ".join(b"".join(error.groups(b"")).decode(errors="replace").split())[:200]
        raise DataError(f"is a server's error message, not data ({said}); download it again")
    if root in ("eSearchResult", "eSummaryResult"):
        return Format("E-utilities ids", IDS, _parse)
    if root:
        raise DataError(f"XML with the root <{root}> is not a format that biocurate reads")
    return None


def xml_tree(block: Block) -> Any:
    """The root of a small document. Nothing is fetched, and no entity of its own is expanded."""
    from lxml import etree

    if b"<!ENTITY" in block.data:
        raise block.error("declares its own entities, which biocurate does not expand")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(block.data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise DataError(
            "the XML is damaged or cut short; download it again", block.file, error.lineno
        ) from None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    reply = xml_tree(block)
    ids = classify(
        reply.xpath("IdList/Id/text() | DocSum/Id/text() | */DocumentSummary/@uid", smart_strings=False)
    )
    count = reply.findtext("Count") or ""
    if count.isdecimal() and int(count) > ids.height:
        _log.warning("%s: lists only %d of the search's %s results", block.file, ids.height, count)
    return ids
