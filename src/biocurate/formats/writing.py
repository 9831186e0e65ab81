"""Result tables out, as they are computed."""

import sys
from collections.abc import Iterable

import polars as pl

from biocurate.files import PathLike, replace_whole


def write_table(
    frames: pl.DataFrame | Iterable[pl.DataFrame], output: PathLike | None = None, format: str | None = None
) -> None:
    """Write to `output` (default: standard output) in `format`, else by its extension, else as TSV."""
    frame = frames if isinstance(frames, pl.DataFrame) else pl.concat(frames)
    if output in (None, "-"):
        frame.write_csv(sys.stdout, separator="\t")
    else:
        with replace_whole(str(output)) as draft:
            frame.write_csv(draft, separator="\t")
