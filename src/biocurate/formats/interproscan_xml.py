"""InterProScan 5 and 6 XML, of proteins or of the open reading frames of nucleotide sequences."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from biocurate.formats import interproscan
from biocurate.formats.blocks import Block, Format
from biocurate.formats.columns import unnest
from biocurate.formats.xml_text import attribute, cut_records, element, records, root_name, start_tag, text
from biocurate.tables import PROTEINS

_WANTED = "|".join([start_tag("signature|signature-library-release|entry|xref|go-xref"), element("model-ac")])
_AROUND_PROTEINS = "<|[^<]+"  # a scan of DNA has its sequences and reading frames there


def detect(head: bytes) -> Format | None:
    root = root_name(head)
    if root in ("protein-matches", "nucleotide-sequence-matches") or (
        root == "results" and b"interproscan-version" in head
    ):
        return Format("InterProScan XML", PROTEINS, partial(_parse, root), cut_records("protein"))
    return None


def _parse(root: str, block: Block, columns: Sequence[str]) -> pl.DataFrame:
    tag = pl.col("tag")
    tags = unnest(records(block, root, "protein", beside=_AROUND_PROTEINS).str.extract_all(_WANTED), "tag")

    def named(name: str) -> pl.Expr:
        return tag.str.contains(rf"\A<{name}[ \t\r\n/>]")

    def of_match(name: str, value: pl.Expr) -> pl.Expr:
        return pl.when(named(name)).then(value)

    parts = tags.filter(~named("xref")).select(
        "row",
        match=named("signature").cum_sum(),
        signature=pl.coalesce(
            of_match("signature", attribute(tag, "ac")),
            of_match("model-ac", text(tag).str.extract(interproscan.SUBFAMILY, 0)),
        ),
        analysis=of_match("signature-library-release", attribute(tag, "library")),
        interpro=of_match("entry", attribute(tag, "ac")),
        go=of_match("go-xref", attribute(tag, "id")),
    )
    matches = parts.with_columns(pl.col("analysis").max().over("match"))
    # Identical sequences share one result, with an <xref> each.
    ids = tags.filter(named("xref")).select("row", id=attribute(tag, "id"), header=attribute(tag, "name"))
    return interproscan.from_results(ids, matches, columns, block)
