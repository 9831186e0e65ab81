"""From protein records to the examples that learners see.

An example has an `id`, `genus` and `lineage_ids`; the `items` that rules may test; its `labels`; labels that
were `withheld` for their evidence, or `vetoed`; its complete `ec` numbers; and whether it is `incomplete`,
so that a label that it lacks says nothing.
"""

import logging

import polars as pl

from biocurate.errors import DataError
from biocurate.formats.repeats import resolve_repeats
from biocurate.mining.knowledge import Knowledge
from biocurate.mining.settings import CURATED_EVIDENCE, PAPER_EVIDENCE, UNTAGGED, Evidence
from biocurate.tables import ANNOTATION_COLUMNS

log = logging.getLogger(__name__)

NOTHING = pl.lit([], pl.List(pl.String))
_SHIGELLA, _ESCHERICHIA = "620", "561"  # one genus in all but name

# These say how well an entry was studied, or that nothing is known; no signature can imply them.
_UNINFORMATIVE = (
    *("3D-structure", "Complete proteome", "Direct protein sequencing", "Proteomics identification"),
    *("Reference proteome", "GO:0003674", "GO:0005575", "GO:0008150"),
)


def columns_for(kinds: tuple[str, ...]) -> list[str]:
    """The protein columns that learning `kinds` needs."""
    always = "id reviewed fragment deleted origin source taxon_id lineage lineage_ids interpro ec evidence"
    return list(dict.fromkeys([*always.split(), *(ANNOTATION_COLUMNS[kind] for kind in kinds)]))


def place(records: pl.DataFrame, knowledge: Knowledge) -> pl.DataFrame:
    """Add each protein's `genus`, and `lineage_ids` where the input has none."""
    given = pl.col("lineage_ids")
    if (records["lineage_ids"].list.len() == 0).any():
        placed = knowledge.taxonomy.place(records)["lineage_ids"]
        records = records.with_columns(pl.when(given.list.len() > 0).then(given).otherwise(placed))
    return records.with_columns(knowledge.taxonomy.genus(records).replace(_SHIGELLA, _ESCHERICHIA))


def curated(records: pl.DataFrame, kinds: tuple[str, ...], unreviewed: bool) -> pl.DataFrame:
    """The entries to learn from, each once, by id. A table that does not say holds reviewed entries."""
    records = resolve_repeats(records).sort("id")
    reviewed = pl.col("reviewed").fill_null(pl.col("origin").is_in(["uniprot", ""]))
    kept = records if unreviewed else records.filter(reviewed)
    if kept.is_empty():
        raise DataError(
            f"none of the {records.height:,} proteins is a reviewed UniProtKB entry; "
            "give Swiss-Prot entries (biocurate fetch uniprot), or allow others with --unreviewed"
        )
    if kept.height < records.height:
        log.info("left out %s unreviewed entries", f"{records.height - kept.height:,}")
    if not kept["interpro"].list.len().sum():
        raise DataError("no protein has an InterPro id; download the entries with the InterPro column")
    for kind in kinds:
        if not kept[ANNOTATION_COLUMNS[kind]].list.len().sum():
            raise DataError(f"no protein has any {kind} annotation; give such entries, or another --target")
    return kept


def examples_of(proteins: pl.DataFrame, kind: str, evidence: Evidence, knowledge: Knowledge) -> pl.DataFrame:
    """One example for each of the placed `proteins`, in their order."""
    if knowledge.terms(kind) and evidence == PAPER_EVIDENCE:
        evidence = CURATED_EVIDENCE  # the paper's codes are those of comments, which terms do not carry
    examples = proteins.select(
        "id",
        "genus",
        "lineage_ids",
        items="interpro",
        labels=pl.col(ANNOTATION_COLUMNS[kind]).list.filter(~pl.element().is_in(_UNINFORMATIVE)),
        withheld=NOTHING,
        vetoed=NOTHING,
        ec=complete_ec(),
        incomplete="fragment",
    )
    refused = _refused(proteins, kind, evidence)
    if not refused.is_empty():
        counts = f"{refused.height:,}", kind, f"{refused['untagged'].sum():,}"
        log.info("left out %s %s annotations for their evidence (%s have no evidence code)", *counts)
        examples = withhold(examples, refused.select("id", "label"))
    if not examples["labels"].list.len().sum():
        raise DataError(f"no {kind} annotation has the evidence asked for ({evidence}); widen --evidence")
    return examples


def withhold(examples: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """Take the (id, label) `pairs` out of the labels, without making counter-examples of them."""
    taken = pl.col("label").fill_null(NOTHING)
    return (
        examples.join(pairs.group_by("id").agg("label"), on="id", how="left", maintain_order="left")
        .with_columns(pl.col("labels").list.set_difference(taken), pl.col("withheld").list.concat(taken))
        .drop("label")
    )


def complete_ec() -> pl.Expr:
    return pl.col("ec").list.filter(~pl.element().str.ends_with("-"))


def _refused(proteins: pl.DataFrame, kind: str, evidence: Evidence) -> pl.DataFrame:
    """The annotations that have no accepted evidence, in the inputs that have evidence codes at all."""
    tags = proteins.filter(pl.col("evidence").list.len() > 0).select("id", "evidence", input="source")
    tags = tags.explode("evidence").unnest("evidence").filter(kind=kind)
    code = pl.col("code").fill_null(UNTAGGED)
    return (
        proteins.filter(pl.col("source").is_in(tags["input"].unique().implode()))
        .select("id", label=ANNOTATION_COLUMNS[kind])
        .explode("label")
        .drop_nulls()
        .join(tags.select("id", "code", label="annotation"), on=["id", "label"], how="left")
        .group_by("id", "label")
        .agg(
            accepted=(code.is_in(list(evidence.codes)) != evidence.inverse).any(),
            untagged=(code == UNTAGGED).all(),
        )
        .filter(~pl.col("accepted"))
    )
