"""Lists in the cells of a flat table: `a; b` where that is unambiguous, else a JSON array."""

import polars as pl

_IDS = {"secondary_ids", "lineage_ids", "interpro", "signatures", "ec", "go", "pmids", "large_scale_pmids"}
_JSON_ITEM = r'(?:"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"|0|[1-9][0-9]*|null)'
_JSON_ARRAY = rf"^\[ *(?:{_JSON_ITEM}(?: *, *{_JSON_ITEM})*)? *\]$"
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PYTHON_LIST = rf"^\[ *(?:{_QUOTED})(?:[ ,\n]+(?:{_QUOTED}))* *\]$"  # as pandas writes a list


def _separators(name: str) -> str:
    return "|" if name == "pathways" else r";|,\s" if name in _IDS else ";|"  # a pathway has semicolons


def join_cell(name: str, dtype: pl.DataType) -> pl.Expr:
    """The text of a list or struct column."""
    column = pl.col(name)
    if isinstance(dtype, pl.List) and not dtype.inner.is_nested():
        items = column.cast(pl.List(pl.String))
        unclear = rf"""[{_separators(name)}\t\r\n]|^\s|\s$|^$|^\[ *(?:['"\]0-9n]|$)"""
        is_unclear = items.list.eval(pl.element().str.contains(unclear)).list.any()
        joined = items.list.join(" | " if name == "pathways" else "; ")
        return pl.coalesce(_json(pl.when(is_unclear).then(items)), joined).alias(name)
    return _json(column).replace("[]", "").alias(name)


def _json(column: pl.Expr) -> pl.Expr:
    wrapped = pl.struct(column.alias("v")).struct.json_encode()
    return wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)


def split_cells(cells: pl.Series, name: str) -> pl.Series:
    """The items of cells that `join_cell`, pandas or a person wrote."""
    cell, separators = pl.col("cell"), _separators(name)
    arrays = pl.when(cell.str.contains(_JSON_ARRAY)).then(cell).str.json_decode(pl.List(pl.String))
    literals = pl.when(cell.str.contains(_PYTHON_LIST)).then(cell).str.extract_all(_QUOTED)
    unquoted = pl.element().str.slice(1).str.head(-1).str.replace_all(r"""\\(['"\\])""", "$1")
    plain = cell.str.extract_all(rf"[^{separators}\s](?:[^{separators}]*[^{separators}\s])?")
    return (
        cells.to_frame("cell")
        .with_columns(items=arrays.list.drop_nulls())
        .with_columns(pl.when(pl.col("items").is_null()).then(cell))
        .select(pl.coalesce("items", literals.list.eval(unquoted), plain))
        .to_series()
    )
