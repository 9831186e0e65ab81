"""What InterProScan's formats share: matches become proteins, spelled as UniProt spells them."""

import logging
import re
from collections.abc import Sequence

import polars as pl

from biocurate.formats.blocks import Block
from biocurate.formats.columns import ITEM
from biocurate.formats.fasta_headers import describe

_log = logging.getLogger(__name__)

# InterProScan 5's TSV names. Its other formats, and version 6, differ in case and punctuation.
_MEMBERS = (
    "AntiFam", "CDD", "FunFam", "Gene3D", "Hamap", "NCBIfam", "PANTHER", "Pfam", "PIRSF", "PRINTS", "ProDom",
    "ProSitePatterns", "ProSiteProfiles", "SFLD", "SMART", "SUPERFAMILY", "TIGRFAM",
)  # fmt: skip
# These mark regions and sites, and have no accessions that a rule could name.
_PREDICTORS = (
    "Coils", "DeepTMHMM", "MobiDBLite", "Phobius", "PIRSR", "SignalP_EUK", "SignalP_GRAM_NEGATIVE",
    "SignalP_GRAM_POSITIVE", "SignalP_PROK", "TMbed", "TMHMM",
)  # fmt: skip
# PANTHER's subfamily is the match's model, not its signature.
SUBFAMILY = "^PTHR[0-9]+:SF[0-9]+$"
_LISTS = ("interpro", "signatures", "analyses", "go")


def _key(analysis: str) -> str:
    return re.sub("^cath|[^a-z0-9]", "", analysis.lower())


_V5_NAMES = {_key(name): name for name in (*_MEMBERS, *_PREDICTORS)}


def _gather(matches: pl.DataFrame, key: str) -> pl.DataFrame:
    """One row per `key`, from rows of `analysis`, `signature`, `interpro` and `go` (text with GO ids)."""
    names = {name: _V5_NAMES.get(_key(name), name) for name in matches["analysis"].drop_nulls().unique()}
    analysis = pl.col("analysis").replace(names)
    matches = matches.select(
        key,
        interpro=pl.col("interpro").str.extract("IPR[0-9]{6}", 0),
        signatures=pl.when(~analysis.is_in(_PREDICTORS)).then(pl.col("signature").str.strip_prefix("G3DSA:")),
        analyses=analysis,
        go=pl.col("go"),
    )
    found = matches.group_by(key, maintain_order=True).agg(pl.all().drop_nulls())
    found = found.with_columns(pl.col("go").list.join(" ").str.extract_all("GO:[0-9]{7}"))
    return found.with_columns(_as_sets(pl.col(_LISTS)))


def _describe(proteins: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """Add what `id` and the FASTA `header` say. Formats without headers have null there."""
    described = describe(pl.col("id"), pl.col("header"))
    wanted = {name: column for name, column in described.items() if name in columns}
    return proteins.with_columns(**wanted, origin=pl.lit("interproscan")).drop("header")


def from_results(
    ids: pl.DataFrame, matches: pl.DataFrame, columns: Sequence[str], block: Block
) -> pl.DataFrame:
    """A block of a format with one result per sequence: its `ids` and `matches` meet on `row`."""
    proteins = ids.join(_gather(matches, "row"), on="row", how="left", maintain_order="left")
    if proteins["id"].has_nulls() or not matches["row"].is_in(ids["row"].implode()).all():
        raise block.error("a result names no protein (it has no xref with an id); run InterProScan again")
    return _describe(proteins, columns)


def from_rows(matches: pl.DataFrame, columns: Sequence[str], file: str) -> pl.DataFrame:
    """A block of a format with one row per match, for `merge` to finish."""
    proteins = _gather(matches, "id").with_columns(header=pl.lit(None, pl.String), file=pl.lit(file))
    return _describe(proteins, columns)


def merge(parts: pl.DataFrame) -> pl.DataFrame:
    """Join the rows of each protein, which may lie anywhere in the file."""
    if parts["id"].is_duplicated().any():
        lists = pl.col(_LISTS).list.explode(keep_nulls=False, empty_as_null=False)
        parts = parts.group_by("id", maintain_order=True).agg(lists, pl.exclude(_LISTS).first())
        parts = parts.with_columns(_as_sets(pl.col(_LISTS)))
    if parts.height and not parts["interpro"].list.len().sum():
        _log.warning(
            "%s has no InterPro entries, only member databases' signatures, so rules on InterPro ids "
            "cannot match: run InterProScan again with --iprlookup",
            parts["file"][0],
        )
    return parts


def _as_sets(lists: pl.Expr) -> pl.Expr:
    return lists.list.filter(~ITEM.is_in(["", "-"])).list.unique().list.sort()
