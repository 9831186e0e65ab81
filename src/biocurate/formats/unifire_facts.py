"""UniFIRE's facts XML: organisms, proteins and signatures as separate facts that name each other."""

from collections.abc import Sequence

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format
from biocurate.formats.xml_text import attribute, cut_records, element, records, root_name, start_tag, text
from biocurate.tables import PROTEINS


def detect(head: bytes) -> Format | None:
    if root_name(head) == "facts":
        return Format("UniFIRE facts", PROTEINS, _parse, cut_records("fact"), _merge)
    return None


def _parse(block: Block, columns: Sequence[str]) -> pl.DataFrame:
    fact = pl.col("fact")

    def child(name: str) -> pl.Expr:
        return text(fact.str.extract(element(name), 0))

    return (
        records(block, "facts", "fact", beside=r"<(?:\w+:)?fact\b[^<>]*/>")
        .to_frame("fact")
        .select(
            type=attribute(fact, "[^ =]*:type").str.replace(".*:", ""),
            id=attribute(fact, "id"),
            protein=child("protein"),
            organism_id=child("organism"),
            organism=child("scientificName"),
            lineage_ids=child("ids").str.extract_all("[0-9]+"),
            fragment=fact.str.contains(start_tag("sequence", isFragment="true|1")),
            genes=pl.concat_str(child("names"), child("orfOrOlnNames"), separator=" ", ignore_nulls=True),
            signature=child("signature").str.strip_prefix("G3DSA:"),
            file=pl.lit(block.file),
        )
    )


def _merge(facts: pl.DataFrame) -> pl.DataFrame:
    def of_type(*types: str) -> pl.DataFrame:
        return facts.filter(pl.col("type").is_in(types))

    proteins = of_type("Protein").select(
        "id", "organism_id", "fragment", pl.col("genes").str.extract_all(r"\S+")
    )
    organisms = (
        of_type("Organism")
        .select("organism", "lineage_ids", organism_id="id")
        .unique("organism_id", keep="first")
    )
    signatures = of_type("ProteinSignature", "PositionalProteinSignature")
    for kind, named, known in (
        ("protein", pl.concat([signatures, of_type("ProteinAnnotation")])["protein"], facts["id"]),
        ("organism", proteins["organism_id"].drop_nulls(), organisms["organism_id"]),
    ):
        for name in named.filter(~named.is_in(known.implode())).head(1):
            raise DataError(
                f"a fact names the {kind} {name!r}, which the file does not describe", facts["file"][0]
            )
    signature = pl.col("signature").drop_nulls().unique().sort()
    found = signatures.group_by(id="protein").agg(
        interpro=signature.filter(signature.str.starts_with("IPR")),
        signatures=signature.filter(~signature.str.starts_with("IPR")),
    )
    return (
        proteins.join(organisms, on="organism_id", how="left", maintain_order="left")
        .join(found, on="id", how="left", maintain_order="left")
        .with_columns(taxon_id=pl.col("lineage_ids").list.last(), origin=pl.lit("unifire"))
    )
