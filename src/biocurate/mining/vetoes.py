"""Calls that a curator rejected, as counter-examples."""

import logging
from collections.abc import Sequence

import polars as pl

from biocurate.annotation.calls import Caller
from biocurate.mining.examples import NOTHING, complete_ec, place, withhold
from biocurate.mining.knowledge import Knowledge
from biocurate.rules import Model
from biocurate.tables import ANNOTATION_COLUMNS, PROTEINS

log = logging.getLogger(__name__)

_DESCRIPTIONS = ("interpro", "signatures", "ec", "matched")


def describe_vetoes(sheet: pl.DataFrame, records: pl.DataFrame, knowledge: Knowledge) -> pl.DataFrame:
    """Each veto with its protein's signatures and organism: from the placed `records`, else from the sheet.

    The sheet's columns are text, under the keys of `read_sheet`.
    """
    missing = {"kind", "taxonid", *_DESCRIPTIONS} - set(sheet.columns)
    sheet = sheet.with_columns(**dict.fromkeys(missing, pl.lit("")))
    # A negated condition names what the protein does not have.
    text = pl.concat_str(_DESCRIPTIONS, separator=" ").str.replace_all(r"!\S+", "")
    taxon = pl.coalesce(pl.col("taxonid").str.extract(r"^(\d+)"), text.str.extract(r"taxon:(\d+)"))
    described = sheet.select(
        id="protein",
        kind=pl.col("kind").str.to_lowercase(),
        annotation=pl.col("annotation").str.replace_all(r"^PATHWAY: *|\.? *\{ECO.*|\.$", ""),
        interpro=text.str.extract_all(r"IPR\d+").list.unique(maintain_order=True),
        ec=text.str.extract_all(r"(\d+\.){3}n?\d+"),
        taxon_id=taxon,
        lineage_ids=NOTHING,
    ).unique(["id", "kind", "annotation"], keep="first", maintain_order=True)

    facts = ["interpro", "ec", "genus", "lineage_ids"]
    known = (
        records.filter(pl.col("interpro").list.len() > 0)
        .select(*facts, entry="id", id=pl.concat_list("id", "secondary_ids"))
        .explode("id")
        .sort(pl.col("id") != pl.col("entry"), maintain_order=True)
        .unique("id", keep="first")
    )
    joined = place(described, knowledge).join(known, on="id", how="left", maintain_order="left")
    return joined.select(
        "kind",
        "annotation",
        *(pl.coalesce(f"{name}_right", name).alias(name) for name in facts),
        id=pl.coalesce("entry", "id"),
    )


def add_vetoes(examples: pl.DataFrame, vetoes: pl.DataFrame, kind: str, knowledge: Knowledge) -> pl.DataFrame:
    """Add a row for each veto, which counts against its annotation and says nothing of any other."""
    vetoes = vetoes.filter(pl.col("kind").is_in([kind, ""]))
    stated = examples.select("id", label="labels").explode("label").drop_nulls().join(vetoes, on="id")
    contradicted = [
        vetoed == label or vetoed in knowledge.ancestors(kind, label)
        for label, vetoed in stated.select("label", "annotation").iter_rows()
    ]
    examples = withhold(examples, stated.filter(pl.Series(contradicted, dtype=pl.Boolean)))
    # A protein of unknown origin may belong to any taxon, so no taxon condition gets round its veto.
    taxa = (
        examples.select("lineage_ids", annotation="labels")
        .explode("annotation")
        .join(vetoes, on="annotation", how="semi")
        .group_by("annotation")
        .agg(anywhere=pl.col("lineage_ids").explode().drop_nulls().unique().sort())
    )
    lineage = pl.col("lineage_ids")
    rows = vetoes.join(taxa, on="annotation", how="left", maintain_order="left").select(
        "id",
        "genus",
        lineage_ids=pl.when(lineage.list.len() > 0).then(lineage).otherwise("anywhere").fill_null(NOTHING),
        items="interpro",
        labels=NOTHING,
        withheld=NOTHING,
        vetoed=pl.concat_list("annotation"),
        ec=complete_ec(),
        incomplete=True,
    )
    return pl.concat([examples, rows])


def count_usable(
    vetoes: pl.DataFrame, proteins: pl.DataFrame, kinds: Sequence[str], knowledge: Knowledge
) -> int:
    """Count the vetoes that can have an effect on what is learned from `proteins`, and warn of the rest."""
    annotations = {
        each
        for kind in kinds
        for label in proteins[ANNOTATION_COLUMNS[kind]].explode().drop_nulls().unique()
        for each in (label, *knowledge.ancestors(kind, label))
    }
    described = pl.col("interpro").list.len() + pl.col("ec").list.len() > 0
    learned = pl.col("annotation").is_in(list(annotations))
    for unusable, reason in (
        (~described, "their proteins' signatures are unknown: add the entries or an interpro column"),
        (described & ~learned, "no training protein has their annotation"),
    ):
        _warn(vetoes.filter(unusable), vetoes, f"were not used, as {reason}")
    return vetoes.filter(described & learned).height


def warn_of_outweighed(vetoes: pl.DataFrame, model: Model) -> None:
    calls = Caller(model, kinds=None).call(PROTEINS.conform(vetoes))
    repeated = vetoes.join(calls.select("annotation", id="protein"), on=["id", "annotation"], how="semi")
    _warn(repeated.sort("id"), vetoes, "are still called: many supporters have the same signatures")


def _warn(some: pl.DataFrame, vetoes: pl.DataFrame, fate: str) -> None:
    if some.height:
        first = some["id"].head(3).str.join(", ").item()
        log.warning("%d of %d vetoes (%s) %s", some.height, vetoes.height, first, fate)
