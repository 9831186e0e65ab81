"""One row for each paper or protein, however often and in whatever versions it was read."""

import logging

import polars as pl

_log = logging.getLogger(__name__)

_ROW, _GROUP = "#row", "#group"


def resolve_repeats(frame: pl.DataFrame, *, quiet: bool = False) -> pl.DataFrame:
    """Keep one row a record, in the place where it first came.

    Rows are one record if they share an id, a PMID, or a DOI or PMCID that only one PMID claims. The highest
    version wins, then the latest row; what it lacks is filled from the others, so that a bare citation does
    not erase an abstract. A deletion removes the rows before it, of its own version if it names one.
    The number merged is logged, unless `quiet`.
    """
    rows = _apply_deletions(frame.with_row_index(_ROW)).with_columns(pl.col("id").alias(_GROUP))
    if "pmid" in frame.columns:
        rows = _link_papers(rows)
    repeated = rows[_GROUP].is_duplicated()
    if repeated.any():
        merged = _merge(rows.filter(repeated))
        if not quiet:
            _log.info("Merged %s repeated records.", f"{repeated.sum() - merged.height:,}")
        rows = pl.concat([rows.filter(~repeated), merged.select(rows.columns)]).sort(_ROW)
    return rows.drop(_ROW, _GROUP)


def _apply_deletions(rows: pl.DataFrame) -> pl.DataFrame:
    if "deleted" not in rows.columns or not rows["deleted"].any():
        return rows
    version = pl.col("version") if "version" in rows.columns else pl.lit(None, pl.Int32)

    def deleted_later(applies: pl.Expr, *keys: pl.Expr | str) -> pl.Expr:
        last = pl.when(pl.col("deleted") & applies).then(_ROW).max().over(*keys)
        return (pl.col(_ROW) <= last).fill_null(False)

    versioned = rows.with_columns(version.fill_null(1).alias(_GROUP))
    gone = deleted_later(version.is_null(), "id") | deleted_later(version.is_not_null(), "id", _GROUP)
    kept = versioned.filter(~gone).drop(_GROUP)
    _log.info("Applied %s deletions.", f"{rows['deleted'].sum():,}")
    return kept


def _link_papers(rows: pl.DataFrame) -> pl.DataFrame:
    """Move papers without a PMID into the group that has their DOI or PMCID."""
    has_pmid = pl.col("pmid") != ""
    rows = rows.with_columns(pl.when(has_pmid).then("pmid").otherwise(_GROUP).alias(_GROUP))
    for name in ("pmcid", "doi"):
        if name not in rows.columns or not (rows[name] != "").any():
            continue
        key = pl.col(name).str.to_lowercase()
        # Letters and abstracts on one page can share a DOI: with several PMIDs, it names none of them.
        owners = (
            rows.filter(pl.col(name) != "")
            .group_by(key.alias("key"))
            .agg(
                owner=pl.coalesce(pl.col(_GROUP).filter(has_pmid).first(), pl.col(_GROUP).first()),
                pmids=pl.col("pmid").filter(has_pmid).n_unique(),
            )
            .filter(pl.col("pmids") <= 1)
        )
        owner = key.replace_strict(owners["key"], owners["owner"], default=None, return_dtype=pl.String)
        moved = pl.when(has_pmid.any().over(_GROUP)).then(_GROUP).otherwise(owner.min().over(_GROUP))
        rows = rows.with_columns(pl.coalesce(moved, _GROUP).alias(_GROUP))
    return rows


def _merge(rows: pl.DataFrame) -> pl.DataFrame:
    def best(name: str, dtype: pl.DataType) -> pl.Expr:
        column = pl.col(name)
        if name == _ROW:
            return column.min()
        if name == "id":
            return pl.col(_GROUP).first().alias(name)
        if name == "retracted":
            return column.any()
        if dtype == pl.String or isinstance(dtype, pl.List):
            is_filled = (column != "") if dtype == pl.String else (column.list.len() > 0)
            return pl.coalesce(column.filter(is_filled).last(), column.last())
        return column.drop_nulls().last()

    if "version" in rows.columns:
        rows = rows.sort(pl.col("version").fill_null(0), _ROW)
    return rows.group_by(_GROUP).agg(best(name, dtype) for name, dtype in rows.drop(_GROUP).schema.items())
