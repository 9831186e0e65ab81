"""What MEDLINE and RIS share: records of tagged fields, which untagged lines continue."""

import re

import polars as pl

from biocurate.formats.blocks import Block
from biocurate.formats.sheets import LINE, block_text

TAG, VALUE, RECORD = pl.col("tag"), pl.col("value"), pl.col("record")
# What follows a tag, also after a trip through a web page or a word processor.
_SPACES, _DASHES = " \xa0", "\u2013\u2014-"
SPACE, DASH = f"[{_SPACES}]", f"[{_DASHES}]"


def read_fields(block: Block, opening: str) -> pl.DataFrame:
    """A row for each field: `tag`, `value` and LINE. `opening` is the pattern that starts a field."""
    text = "\n" + block_text(block).replace("\r", "").replace("\ufeff", "")
    field = pl.col("field")
    lines = field.str.count_matches("\n", literal=True).cast(pl.Int64) + 1
    start = field.str.extract(rf"\A{opening}", 0)
    return (
        pl.DataFrame({"field": re.split(rf"\n(?={opening})", text)})
        .select(
            (lines.cum_sum() - lines + block.first_line - 1).alias(LINE),
            tag=start.str.strip_chars(_SPACES + _DASHES),
            value=field.str.slice(start.str.len_chars()),
        )
        .slice(1)
    )


def one_line(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"[ \t]*\n[ \t\n]*", " ").str.strip_chars()


def by_record(fields: pl.DataFrame, tags: str) -> pl.DataFrame:
    """A row for each `record`, with the list of its values under each of `tags` (separated by spaces)."""
    records = fields.select(RECORD.unique(maintain_order=True))
    lists = (
        fields.filter(TAG.is_in(tags.split()))
        .with_columns(one_line(VALUE))
        .filter(VALUE != "")
        .group_by(TAG, RECORD)
        .agg(VALUE)
    )

    def values(tag: str) -> pl.Series:
        found = records.join(lists.filter(tag == TAG), on="record", how="left", maintain_order="left")
        return found["value"].alias(tag)

    return records.with_columns(values(tag) for tag in tags.split())


def first(*tags: str) -> pl.Expr:
    """The first value under the first of `tags` that has one."""
    return pl.coalesce(tags).list.first()


def every(*tags: str) -> pl.Expr:
    return pl.concat_list(pl.col(tag).fill_null([]) for tag in tags)


def year(*tags: str) -> pl.Expr:
    return pl.coalesce(first(tag).str.extract("[0-9]{4}", 0) for tag in tags).cast(pl.Int32)
