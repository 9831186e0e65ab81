"""Papers or proteins as JSON objects: one a line, or all in one array."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import orjson
import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format, cut_after
from biocurate.formats.record_tables import is_known, require_columns
from biocurate.formats.sheets import LINE, block_text
from biocurate.tables import EVIDENCE, Table

_KEY = r'"[^"\\]{1,80}"\s*:(?:\s*(?:\{|\[\s*\{?))?'
_STRING_OR_NAN = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|NaN')
_SAFE_BRACKETS = 500  # Polars parses by recursion, so a line with more is first checked for its depth
_DECODED_ROWS = 1000  # at a time: while it is decoded, JSON takes many times its size
_NAMED = pl.Struct({"name": pl.String})  # how some services give a journal or an author
_TEXT = pl.col("text")


def detect(head: bytes) -> Format | None:
    if not re.match(rb'\s*(?:\[\s*)?\{\s*"', head):
        return None
    table = require_columns(_keys(pl.Series([head.decode(errors="replace")]))).table
    if re.match(rb'\s*\{[ \t]*"[^\n]*(?:\}\s*\n|\Z)', head):
        return Format("JSON lines", table, partial(_parse_lines, table), cut_after(b"\n"))
    return Format("JSON", table, partial(_parse_array, table))


def load_json(text: str | bytes, file: str, line: int = 1) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg}); if it was cut short, export it again"
        raise DataError(problem, file, line + error.lineno - 1) from None


def _parse_lines(table: Table, block: Block, wanted: Sequence[str]) -> pl.DataFrame:
    lines = pl.Series("text", [_json_text(block)]).str.split("\n").explode().str.strip_chars().to_frame()
    return _records(
        table, lines.with_row_index(LINE, block.first_line).filter(_TEXT != ""), block.file, wanted
    )


def _parse_array(table: Table, block: Block, wanted: Sequence[str]) -> pl.DataFrame:
    document = load_json(_json_text(block), block.file)
    try:
        texts = [
            orjson.dumps(item).decode() for item in (document if isinstance(document, list) else [document])
        ]
    except orjson.JSONEncodeError:
        raise block.error("the JSON is nested too deeply to be a table") from None
    return _records(table, pl.DataFrame({"text": texts, LINE: None}), block.file, wanted)


def _json_text(block: Block) -> str:
    text = block_text(block)
    # NaN is not JSON, but it is what Python writes for a missing value.
    has_nan = re.search(r"NaN(?<=[:, \[]NaN)\s*[,}\]]", text)
    return _STRING_OR_NAN.sub(lambda found: found[1] or "null", text) if has_nan else text


def _keys(texts: pl.Series) -> dict[str, set[str]]:
    """Every key, at any depth, with the brackets that its values start with: "", "{", "[" or "[{"."""
    kinds: dict[str, set[str]] = {}
    for found in texts.str.extract_all(_KEY).explode().drop_nulls().unique(maintain_order=True):
        kinds.setdefault(found.split('"')[1], set()).add("".join(found.rpartition(":")[2].split()))
    return kinds


def _read_type(key: str, kinds: set[str]) -> pl.DataType:
    """Numbers are read as text, as from a sheet, since a key's type can differ from line to line."""
    if kinds.isdisjoint(("[", "[{")):
        return _NAMED if key == "journal" and "{" in kinds else pl.String()
    return EVIDENCE if key == "evidence" else pl.List(_NAMED if "[{" in kinds else pl.String)


def _records(table: Table, lines: pl.DataFrame, file: str, wanted: Sequence[str]) -> pl.DataFrame:
    if lines.is_empty():
        return table.empty()
    is_long = pl.when(_TEXT.str.len_bytes() > 2 * _SAFE_BRACKETS).then(_TEXT)
    is_deep = is_long.str.count_matches(r"[\[{]") > _SAFE_BRACKETS
    _check(lines.filter(is_deep | ~_TEXT.str.starts_with("{") | ~_TEXT.str.ends_with("}")), file)
    texts, line = lines["text"], lines[LINE][0]
    first = load_json(texts[0], file, line or 1)
    # Any line may have more keys than the first, or lists where it has none, unless that is one of ours.
    is_ours = all(
        name in first and isinstance(first[name], list) == dtype.is_nested()
        for name, dtype in table.schema.items()
    )
    keys = _keys(texts.head(1) if is_ours else texts)
    keys = {key: kinds for key, kinds in keys.items() if is_known(key)}
    require_columns(keys or first, file, line, table)
    try:
        types = {key: _read_type(key, kinds) for key, kinds in keys.items()}
        parts = (texts[start : start + _DECODED_ROWS] for start in range(0, len(texts), _DECODED_ROWS))
        cells = pl.concat(part.str.json_decode(pl.Struct(types)).struct.unnest() for part in parts).rechunk()
        cells = cells.with_columns(
            pl.col(pl.List(_NAMED)).list.eval(pl.element().struct["name"]),
            *(cells[key].struct["name"].alias(key) for key in types if types[key] == _NAMED),
        )
        cells = cells.hstack([lines[LINE]])  # fails if a line held several objects
    except pl.exceptions.PolarsError as error:
        _check(lines, file)
        cause = str(error).splitlines()[0][:200]
        raise DataError(f"a key holds an object, or values of different kinds ({cause})", file) from None
    present = [key for key in keys if key in first or cells[key].null_count() < cells.height]
    columns = require_columns(present or first, file, line, table)
    return columns.records(cells.select(*columns.needed(wanted), LINE), file)


def _check(lines: pl.DataFrame, file: str) -> None:
    for line, text in lines.select(LINE, "text").iter_rows():
        if not isinstance(load_json(text, file, line or 1), dict):
            raise DataError(f"expected an object, found {text[:40]!r}", file, line)
