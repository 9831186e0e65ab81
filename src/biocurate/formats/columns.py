"""Small operations on whole columns of text, which the fast readers are made of."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from biocurate.formats.blocks import WINDOW_BYTES, Block

Offsets = NDArray[np.int64]

ITEM = pl.element()


def as_text(block: Block) -> pl.Series:
    """The block as a column of one string."""
    codes = np.frombuffer(block.data, np.uint8)
    try:
        return pl.Series(codes).implode().cast(pl.Binary).cast(pl.String)  # by this route, without a copy
    except pl.exceptions.ComputeError:
        try:
            block.data.decode()
        except UnicodeDecodeError as error:
            raise block.error("not UTF-8 text; save or download it again as UTF-8", error.start) from None
        raise


def places(data: bytes, part: bytes) -> Offsets:
    """Every offset at which `part`, of two or more bytes, starts. Unlike `find`, this frees the GIL."""
    codes, last = np.frombuffer(data, np.uint8), len(part) - 1
    found = [np.zeros(0, np.int64)]
    for at in range(0, len(codes) - last, WINDOW_BYTES):
        window = codes[at : at + WINDOW_BYTES + last]
        found.append(np.flatnonzero((window[:-last] == part[0]) & (window[last:] == part[last])) + at)
    starts = np.concatenate(found)
    for offset in range(1, last):
        starts = starts.compress(codes.take(starts + offset) == part[offset])
    return starts


def slices(whole: pl.Series, starts: Offsets, ends: Offsets) -> pl.Series:
    """The parts of an `as_text` column between byte offsets."""
    repeated = whole.cast(pl.Binary).new_from_index(0, len(starts))
    part = pl.first().bin.slice(pl.lit(starts), pl.lit(ends - starts)).cast(pl.String)
    return repeated.to_frame().select(part).to_series()


def split(texts: pl.Series, separator: str) -> pl.Series:
    """Each text's parts, trimmed, without the blank ones."""
    return filled(texts.str.split(separator).list.eval(ITEM.str.strip_chars()))


def filled(lists: pl.Series) -> pl.Series:
    return lists.list.filter(ITEM != "")


def distinct(lists: pl.Series) -> pl.Series:
    return lists.list.unique(maintain_order=True)


def remove(lists: pl.Series, pattern: str) -> pl.Series:
    """Take every match of `pattern` out of every item."""
    return lists.list.eval(ITEM.str.replace_all(pattern, ""))


def chain(*lists: pl.Series) -> pl.Series:
    """Each row's lists, end to end."""
    return pl.select(pl.concat_list(lists)).to_series()


def by_value(texts: pl.Series, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """`parse(texts)`, but working once on each distinct text."""
    values = texts.unique()
    return parse(values).gather(texts.cast(pl.Enum(values)).to_physical())


def unnest(lists: pl.Series, name: str) -> pl.DataFrame:
    """One row per item: the `row` that it came from, and the item as `name`."""
    return lists.to_frame(name).with_row_index("row").explode(name).drop_nulls(name)


def nest(items: pl.DataFrame, item: pl.Expr, height: int) -> pl.Series:
    """The reverse of `unnest`: a list of `item` for each `row` below `height`."""
    lists = items.select("row", item=item).group_by("row").agg("item")
    rows = pl.select(row=pl.int_range(height, dtype=pl.UInt32))
    return rows.join(lists, on="row", how="left", maintain_order="left")["item"].fill_null([])
