"""Explaining the calls of chosen proteins."""

from collections.abc import Iterable

import polars as pl

from biocurate.annotation.explanation import Explanation, explain_proteins
from biocurate.api.annotate import Annotator
from biocurate.errors import DataError, UsageError
from biocurate.files import PathLike
from biocurate.formats.reading import Inputs, as_list, map_records
from biocurate.formats.samples import read_samples
from biocurate.rules import Model
from biocurate.tables import PROTEINS


def explain(
    inputs: Inputs,
    proteins: str | Iterable[str],
    *,
    model: PathLike | Model | None = None,
    taxon: str | int | None = None,
    samples: Inputs = (),
    min_score: float | None = None,
    vocab: PathLike | None = None,
) -> Explanation:
    """Show which rules fired for `proteins`, on what evidence, and which nearly fired.

    A protein is named by its id, a secondary accession, its entry name or a gene name, in any letter case.
    The other options are those of `annotate`.

    Raises:
        DataError: A protein is not in the inputs.
    """
    asked = {name.lower(): name for name in ([proteins] if isinstance(proteins, str) else proteins)}
    if not asked or "" in asked:
        raise UsageError("name the proteins to explain")
    inputs = as_list(inputs)
    sheet = read_samples(samples, inputs)
    annotator = Annotator(model, taxon=taxon, samples=sheet, min_score=min_score, kinds="all", vocab=vocab)
    names = pl.concat_list("id", pl.col("id").str.split("|"), "entry_name", "secondary_ids", "genes")
    asked_as = names.list.eval(pl.element().str.to_lowercase()).list.set_intersection(list(asked))

    def pick(block: pl.DataFrame) -> pl.DataFrame:
        return block.with_columns(asked_as=asked_as).filter(pl.col("asked_as").list.len() > 0)

    shown = {"name", "entry_name", "secondary_ids", "genes", "signatures", "ec", "keywords", "go", "fragment"}
    found = pl.concat(map_records(inputs, pick, table=PROTEINS, columns=sorted({*annotator.columns, *shown})))
    if missing := [name for key, name in asked.items() if key not in found["asked_as"].explode()]:
        raise DataError(
            f"{', '.join(missing)}: no such protein in the input (InterProScan leaves out those with no "
            "match); biocurate convert lists the ids"
        )
    placed = annotator.place(found.unique(["id", "source"], keep="last", maintain_order=True))
    organisms = placed["lineage_ids"].list.last().drop_nulls()
    names_by_id = {**annotator.model.names, **{id: annotator.taxonomy.name(id) for id in organisms}}
    return Explanation(placed, explain_proteins(annotator.model, annotator.caller, placed), names_by_id)
