"""Reading bytes as the product does, but in blocks of any size."""

from io import BytesIO

import polars as pl

from biocurate.formats.blocks import read_blocks
from biocurate.formats.detection import detect


def read_bytes(data, size=None, columns=None):
    data = data.encode() if isinstance(data, str) else data
    form = detect(data, "input")
    columns = columns or list(form.table.schema)
    frames = [
        form.parse(block, columns) for block in read_blocks(BytesIO(data), b"", "input", form.cut, size)
    ]
    if form.merge:
        frames = [form.merge(pl.concat(frames))]
    return pl.concat(form.table.conform(frame, columns) for frame in frames)


def rows(data, *columns, size=None):
    return read_bytes(data, size, list(columns)).rows()
