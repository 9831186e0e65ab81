"""InterProScan 5 and 6 GFF3."""

import re
from collections.abc import Sequence

import polars as pl

from biocurate.formats import gff, interproscan
from biocurate.formats.blocks import Block, Format, cut_after
from biocurate.tables import PROTEINS

_SIGNS = (
    rb"##interproscan-version|\tprotein_match\t|;representative=(?:true|false)|\tpolypeptide_\w+\t.*InterPro:"
)
# Rows that describe a sequence, not a match.
_SEQUENCES = ("polypeptide", "nucleic_acid", "ORF", "CDS")
_ACCESSION = (
    r"^(?:(?:G3DSA:)?[0-9]+(?:\.[0-9]+){3}(?::FF:[0-9]+)?|PTHR[0-9]+(?::SF[0-9]+)?"
    r"|(?:ANF|MF_|NF|PD|PF|PIRSF|PR|PS|SFLD[FGS]|SM|SSF|TIGR|cd|sd)[0-9]{5,}(?:_[A-Z])?)$"
)


def detect(head: bytes) -> Format | None:
    if gff.is_gff(head) and re.search(_SIGNS, head):
        return Format("InterProScan GFF3", PROTEINS, _parse, cut_after(b"\n"), interproscan.merge)
    return None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    rows = gff.features(block).filter(~pl.col("type").is_in(_SEQUENCES))
    name, alias = gff.attribute("Name"), gff.attribute("Alias")
    whole = name.is_not_null() & ~gff.last_row_lacks(block, 'representative=(?:true|false)|"$|status=T$')
    gff.check_rows(rows, whole, block)
    # Releases of version 6 differ in which of Name and Alias is the accession.
    is_alias = alias.str.contains(_ACCESSION) & ~name.str.contains(_ACCESSION)
    matches = rows.select(
        id=gff.decode(rows["sequence"]),
        analysis="source",
        signature=pl.when(is_alias).then(alias).otherwise(name),
        interpro=pl.col("attributes").str.extract("InterPro:IPR[0-9]{6}", 0),
        go=gff.attribute("Ontology_term"),
    )
    return interproscan.from_rows(matches, columns, block.file)
