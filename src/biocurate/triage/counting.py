"""Streams of terms to tf-idf, one space at a time. A single sort of integers does all the grouping."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from biocurate.triage.recipes import Recipe, Space, Weighting
from biocurate.triage.terms import Indices, Keys, Terms
from biocurate.triage.topics import Floats

Cells = NDArray[np.uint64]  # an occurrence: the term's key in the high half, the row in the low

_PIECE = 2**17  # occurrences at a time, so that temporary arrays stay in the processor's cache
_IDF_POWER = 0.6  # plain idf lets rare words drown the common ones that tell a kind of study
_ASREVIEW_MAX_SHARE = 0.95


@dataclass(frozen=True)
class Block:
    """Neighbouring columns of one space."""

    matrix: sparse.csc_array
    keys: Keys
    frequencies: Indices


def tf_idf(
    recipe: Recipe,
    space: Space,
    terms: Mapping[str, Terms],
    records: int,
    known: tuple[Callable[[Keys], Indices], int] | None = None,
) -> list[Block]:
    """Weigh terms by their frequencies here, or by those in a `known` collection of a known size."""
    cells, amounts = _sorted_cells(recipe, space, terms)
    height = records * len(recipe.fields)
    totals = None
    if recipe.weighting == "paper":
        totals = np.bincount(cells.astype(np.int32), None if amounts is None else np.abs(amounts), height)
    squares, blocks = np.zeros(height), []
    for keys, sizes, rows, counts in _columns(cells, amounts):
        frequencies, size = (known[0](keys), known[1]) if known else (sizes, records)
        values = _local(counts if totals is None else counts / totals[rows], recipe.weighting)
        values *= np.repeat(_rarity(frequencies, size, recipe.weighting), sizes)
        np.add.at(squares, rows, np.square(values, dtype=np.float64))
        # A term of one record teaches nothing, though it does lengthen that record.
        kept = frequencies > 1
        entries = np.flatnonzero(np.repeat(kept, sizes))
        starts = np.append(0, np.cumsum(sizes[kept])).astype(np.int32)
        matrix = sparse.csc_array((values[entries], rows[entries], starts), (height, len(starts) - 1))
        blocks.append(Block(matrix, keys[kept], frequencies[kept]))
    if recipe.weighting != "raw":
        loudness = np.tile([space.loudness.get(name, 0) for name in recipe.fields], records)
        scales = (loudness / np.sqrt(np.maximum(squares, 1e-30))).astype(np.float32)
        for block in blocks:
            block.matrix.data *= scales.take(block.matrix.indices)
    return blocks


def _sorted_cells(recipe: Recipe, space: Space, terms: Mapping[str, Terms]) -> tuple[Cells, Floats | None]:
    fields = list(recipe.fields)
    sources = [
        (fields.index(name), terms[column]) for name in space.loudness for column in recipe.fields[name]
    ]
    amounts = sources[0][1].amounts
    lengths = space.lengths if amounts is None else (1,)  # counts have no neighbours
    cells, end = np.empty(len(lengths) * sum(len(source.codes) for _, source in sources), np.uint64), 0
    for field, source in sources:
        for piece in source.pieces(_PIECE):
            chosen = piece.only_telling() if space.telling else piece
            for records, keys in (chosen.singles() if length == 1 else chosen.pairs() for length in lengths):
                part = cells[end : (end := end + len(keys))]
                np.left_shift(keys, 32, out=part, dtype=np.uint64)
                part |= (records * len(fields) + field).view(np.uint32)
    cells = cells[:end]
    if amounts is None:
        cells.sort()
        return cells, None
    order = np.argsort(cells)
    return cells[order], amounts[order]


def _columns(cells: Cells, amounts: Floats | None) -> Iterator[tuple[Keys, Indices, Indices, Floats]]:
    """For some terms at a time: their keys and numbers of rows, then all those rows and the counts there."""
    cuts = np.unique(np.searchsorted(cells, cells[_PIECE::_PIECE] >> 32 << 32))
    for start, end in pairwise((0, *cuts[cuts > 0], len(cells))):
        runs = _run_starts(cells[start:end])
        distinct = cells[start:end].take(runs[:-1])
        counts = np.diff(runs) if amounts is None else np.add.reduceat(amounts[start:end], runs[:-1])
        keys = (distinct >> 32).astype(np.uint32)
        runs = _run_starts(keys)
        yield (
            keys[runs[:-1]],
            np.diff(runs).astype(np.int32),
            distinct.astype(np.int32),
            counts.astype(np.float32),
        )


def _run_starts(values: Cells | Keys) -> NDArray[np.intp]:
    """Where each run of equal values starts, and then the end of the last."""
    starts = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:-1])
    return np.flatnonzero(starts)


def _local(counts: NDArray[np.floating], weighting: Weighting) -> Floats:
    if weighting == "raw":
        return counts.astype(np.float32)
    sizes = np.abs(counts)  # an SVMlight file may hold any numbers
    damped = np.log1p(sizes) if weighting == "paper" else np.minimum(sizes, 1 + np.log(np.maximum(sizes, 1)))
    return np.asarray(np.copysign(damped, counts), np.float32)


def _rarity(frequencies: Indices, records: int, weighting: Weighting) -> Floats:
    rows = frequencies.astype(np.float32)
    if weighting == "raw":
        return np.ones_like(rows)
    if weighting == "paper":
        return np.log(records / rows)
    # Fields count apart, so a term can be in more rows than there are records.
    smooth: Floats = np.maximum(1 + np.log((1 + records) / (1 + rows)), 0.1)
    return smooth**_IDF_POWER if weighting == "soft" else smooth * (rows <= _ASREVIEW_MAX_SHARE * records)
