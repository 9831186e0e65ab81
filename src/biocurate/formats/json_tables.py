"""Papers or proteins as JSON objects: one a line, or all in one array."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import orjson
import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format, cut_after
from biocurate.formats.record_tables import require_columns
from biocurate.formats.sheets import LINE, block_text
from biocurate.tables import EVIDENCE, Table

_STRING_OR_NAN = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|NaN')
_KEY = re.compile(rb'[{,]\s*"([^"\\]{1,80})"\s*:')


def detect(head: bytes) -> Format | None:
    if not re.match(rb'\s*(?:\[\s*)?\{\s*"', head):
        return None
    keys = dict.fromkeys(key.decode(errors="replace") for key in _KEY.findall(head))
    columns = require_columns(keys)
    one_a_line = re.match(rb'\s*\{[ \t]*"', head)
    return Format(
        "JSON",
        columns.table,
        partial(_parse, columns.table, bool(one_a_line)),
        cut_after(b"\n") if one_a_line else None,
    )


def load_json(text: str | bytes, file: str, line: int = 1) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg}); if it was cut short, export it again"
        raise DataError(problem, file, line + error.lineno - 1) from None


def _parse(table: Table, one_a_line: bool, block: Block, wanted: Sequence[str]) -> pl.DataFrame:
    text = block_text(block)
    if "NaN" in text:  # not JSON, but what Python writes for a missing value
        text = _STRING_OR_NAN.sub(lambda found: found[1] or "null", text)
    lines: list[int] | list[None]
    if one_a_line:
        numbered = {n: line for n, line in enumerate(text.split("\n"), block.first_line) if line.strip()}
        objects, lines = [load_json(line, block.file, n) for n, line in numbered.items()], list(numbered)
    else:
        document = load_json(text, block.file)
        objects = document if isinstance(document, list) else [document]
        lines = [None] * len(objects)
    keys: dict[str, Any] = {}
    for line, item in zip(lines, objects, strict=True):
        if not isinstance(item, dict):
            raise DataError(f"expected an object, found {str(item)[:40]!r}", block.file, line)
        keys |= item
    if not objects:
        return table.empty()
    # Keys may be left out anywhere, so each block has its own.
    columns = require_columns(keys, block.file, lines[0], table)
    types = {key: table.schema[name] for name, key in columns.sources.items()}
    cells = [_cells(key, (item.get(key) for item in objects), types[key]) for key in columns.needed(wanted)]
    return columns.records(pl.DataFrame([*cells, pl.Series(LINE, lines)]), block.file)


def _cells(key: str, values: Iterable[Any], dtype: pl.DataType) -> pl.Series:
    """Values as the text that a sheet would hold, since their types can differ from line to line."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value and dtype != EVIDENCE:
            if isinstance(value[0], dict):
                value = [item.get("name") if isinstance(item, dict) else item for item in value]
            if dtype == pl.String:
                return " ".join(str(item) for item in value if item is not None)
        try:
            return "" if value == [] else orjson.dumps(value).decode()
        except orjson.JSONEncodeError:  # nested too deeply to be anything that a column holds
            return ""

    return pl.Series(key, [v if v is None or type(v) is str else text(v) for v in values], pl.String)
