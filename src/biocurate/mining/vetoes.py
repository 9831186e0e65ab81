"""Calls that a curator rejected, as counter-examples."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from biocurate.mining.examples import NOTHING, complete_ec, place, withhold
from biocurate.mining.knowledge import Knowledge
from biocurate.rules import Model
from biocurate.tables import ANNOTATION_COLUMNS

log = logging.getLogger(__name__)

_DESCRIPTIONS = ("interpro", "signatures", "ec", "matched")


def describe_vetoes(sheet: pl.DataFrame, records: pl.DataFrame, knowledge: Knowledge) -> pl.DataFrame:
    """Each veto with its protein's signatures and organism: from the placed `records`, else from the sheet.

    The sheet's columns are text, under the keys of `read_sheet`. A protein `named` by a secondary accession
    gets its entry's `id`.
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
        named="id",
    ).sort("id", "annotation", "kind", "named")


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
    """Count the vetoes that are counter-examples to what is learned from `proteins`, and warn of the rest."""
    annotations = {
        each
        for kind in kinds
        for label in proteins[ANNOTATION_COLUMNS[kind]].explode().drop_nulls().unique()
        for each in (label, *knowledge.ancestors(kind, label))
    }
    described = pl.col("interpro").list.len() + pl.col("ec").list.len() > 0
    learned = pl.col("annotation").is_in(list(annotations))
    for unusable, fate in (
        (~learned, "were not used, as no training protein has their annotation"),
        (learned & ~described, "hold only for their own proteins; add their entries or an interpro column"),
    ):
        if ids := vetoes.filter(unusable)["id"].to_list():
            log.warning("%d of %d vetoes (%s) %s", len(ids), vetoes.height, ", ".join(ids[:3]), fate)
    return vetoes.filter(described & learned).height


def barred_calls(vetoes: pl.DataFrame, model: Model, knowledge: Knowledge) -> dict[str, tuple[str, ...]]:
    """By protein, the model's annotations that were rejected for it, or that imply one that was."""
    implying: defaultdict[str, set[str]] = defaultdict(set)
    for rule in (*model.rules, *model.ec_rules):
        for kind, value in rule.annotations:
            for implied in (value, *knowledge.ancestors(kind, value)):
                implying[implied].add(value)
    barred: defaultdict[str, set[str]] = defaultdict(set)
    for id, named, annotation in vetoes.select("id", "named", "annotation").iter_rows():
        for protein in (id, named):
            barred[protein] |= implying[annotation]
    return {protein: tuple(sorted(values)) for protein, values in sorted(barred.items()) if values}
