"""JSON that is one long list of records, read a block at a time.

The list is a top-level array, or the `results` of a page. Pages, or bare records, may follow one another,
as in JSON Lines or in downloads joined end to end.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from biocurate.errors import DataError
from biocurate.formats.blocks import Block, Format
from biocurate.formats.columns import as_text
from biocurate.tables import PROTEINS

Record = dict[str, Any]
Reader = Callable[[list[Record], Block, Sequence[str]], pl.DataFrame]

# What surrounds the records. A block that starts or ends among them is completed with these.
_PAGE, _ARRAY = ('{"results":[', "]}"), ("[", "]")
MAX_DEPTH = 100_000  # Python stops parsing well before this
_BLANKS = re.compile(r"\s*")


def stream_format(name: str, head: bytes, read: Reader) -> Format:
    """A format of proteins, for which `read` turns a block's records into a frame."""
    wrapper = _ARRAY if head.lstrip().startswith(b"[") else _PAGE
    return Format(name, PROTEINS, partial(_parse, name, wrapper, read), partial(_cut, len(wrapper[1])))


def _continues(data: bytes) -> bool:
    return bool(re.match(rb"\s*[,\]]", data))


def _cut(record_depth: int, data: bytes) -> int:
    text = np.frombuffer(data.replace(b"\\\\", b"__").replace(b'\\"', b"__"), np.uint8)
    braces = text | 32  # makes [ and ] into { and }
    marks = np.flatnonzero((text == ord('"')) | (braces == ord("{")) | (braces == ord("}")))
    quotes = text[marks] == ord('"')
    marks = marks[~quotes & ~np.logical_xor.accumulate(quotes)]
    opens = braces[marks] == ord("{")
    depths = np.cumsum(np.where(opens, 1, -1)) + record_depth * _continues(data)

    if depths.max(initial=0) > MAX_DEPTH:
        return len(data)  # read no further: parsing this much refuses it

    def last(chosen: np.typing.NDArray[np.bool_]) -> int:
        return int(marks[chosen].max(initial=-1)) + 1

    document_end, record_end = last(depths <= 0), last(~opens & (depths == record_depth))
    list_start = last(opens & (depths == record_depth) & (marks < record_end))
    among_records = record_depth == 1 or not list_start or _is_results(data, list_start)
    return max(document_end, record_end * among_records)


def _is_results(data: bytes, list_start: int) -> bool:
    return bool(re.search(rb'"results"\s*:\s*\[$', data[max(0, list_start - 200) : list_start]))


def _parse(
    name: str, wrapper: tuple[str, str], read: Reader, block: Block, columns: Sequence[str]
) -> pl.DataFrame:
    try:
        return read(list(_records(block, *wrapper)), block, columns)
    except DataError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, pl.exceptions.PolarsError) as error:
        found = f"no {error}" if isinstance(error, KeyError) else "a value of the wrong type"
        raise block.error(f"not laid out as {name} is: a record has {found}") from None


def _records(block: Block, opening: str, closing: str) -> Iterator[Record]:
    before = opening + "null" if not block.first and _continues(block.data) else ""
    after = "" if block.last else closing
    text, place = before + as_text(block)[0] + after, 0
    while (place := _BLANKS.match(text, place).end()) < len(text) - len(after):  # type: ignore[union-attr]
        try:
            document, place = json.JSONDecoder().raw_decode(text, place)
        except json.JSONDecodeError as error:
            problem = f"cut short or damaged ({error.msg}: {text[error.pos :][:40]!r}); download it again"
            raise DataError(problem, block.file, block.first_line + error.lineno - 1) from None
        except RecursionError:
            raise block.error("is nested hundreds of levels deep, which no real record is") from None
        if isinstance(document, dict) and (said := document.get("error") or document.get("messages")):
            raise block.error(f"the server failed ({str(said)[:200]!r}); download it again")
        records = document if isinstance(document, list) else document.get("results", [document])
        yield from (record for record in records if record is not None)
