"""Records as a sparse matrix, with a row for each field of each record and a column for each term."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from biocurate.parallel import map_shards
from biocurate.triage.recipes import Recipe, Space, Weighting
from biocurate.triage.terms import Keys, Terms, read_terms
from biocurate.triage.topics import Floats, Topics, find_topics

Rows = NDArray[np.intp]

_TOPIC_SAMPLE = 4000
_IDF_POWER = 0.7  # plain idf lets rare words drown the common ones that tell a kind of study


@dataclass(frozen=True)
class Vocabulary:
    """The terms of a collection, sorted by space and key."""

    keys: NDArray[np.uint64]  # the space's number in the high half
    frequencies: NDArray[np.int32]  # the rows that have each term
    records: int

    def width(self, spaces: int) -> int:
        """The number of columns in the first `spaces` spaces."""
        return int(np.searchsorted(self.keys, np.uint64(spaces << 32)))

    def columns(self, space: int, keys: Keys) -> Rows:
        """The column of each key, or -1."""
        wanted = keys.astype(np.uint64) | np.uint64(space << 32)
        if not len(self.keys):
            return np.full(len(keys), -1)
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, places, -1)


@dataclass(frozen=True)
class Features:
    matrix: sparse.csr_array  # row `record * fields + field`
    present: NDArray[np.bool_]  # record by field
    topics: Floats  # record by field by topic
    lots: NDArray[np.uint64]  # a random order that depends on content alone, for drawing samples

    def take(self, records: Rows) -> "Features":
        return Features(
            self.matrix[self._rows(records)], self.present[records], self.topics[records], self.lots[records]
        )

    def draw(self, among: NDArray[np.bool_], most: int | None = None) -> Rows:
        """At most `most` of these records, whatever their order and ids."""
        records = np.flatnonzero(among)
        return records[np.argsort(self.lots[records], kind="stable")[:most]]

    def by_record(self, records: Rows, width: int | None = None) -> sparse.csr_array:
        """A row for each of `records`, with its fields added up, over the first `width` columns."""
        part = self.matrix[self._rows(records)][:, :width]
        rows = np.arange(part.shape[0] + 1, dtype=np.int32)
        adding = np.ones(part.shape[0], np.float32), rows[:-1], rows[:: self.present.shape[1]]
        return sparse.csr_array(adding, (len(records), part.shape[0])) @ part

    def _rows(self, records: Rows) -> Rows:
        fields = self.present.shape[1]
        return (records[:, None] * fields + np.arange(fields)).ravel()


@dataclass(frozen=True)
class Featuriser:
    """Turns records into features by the terms and topics of the collection that it was made from."""

    recipe: Recipe
    vocabulary: Vocabulary
    topics: Topics

    def __call__(self, terms: Mapping[str, Terms], records: int) -> Features:
        features = _weigh_all(self.recipe, terms, records, self.vocabulary)[1]
        return self._with_topics(features)

    def subject(self, features: Features, records: Rows) -> sparse.csr_array:
        """What each of these records is about."""
        return features.by_record(records, self.vocabulary.width(len(self.recipe.subject)))

    def _with_topics(self, features: Features) -> Features:
        located = self.topics.locate(features.matrix)
        return replace(features, topics=located.reshape(*features.present.shape, located.shape[1]))


def read_columns(records: pl.DataFrame, recipe: Recipe) -> dict[str, Terms]:
    columns = records.select(recipe.columns).get_columns()
    return dict(
        zip(recipe.columns, map_shards(partial(read_terms, plain=recipe.plain), columns), strict=True)
    )


def learn_features(recipe: Recipe, terms: Mapping[str, Terms], records: int) -> tuple[Featuriser, Features]:
    vocabulary, features = _weigh_all(recipe, terms, records)
    sample = features.draw(features.present.any(axis=1), _TOPIC_SAMPLE if recipe.topics else 0)
    featuriser = Featuriser(recipe, vocabulary, find_topics(features.by_record(sample), recipe.topics))
    return featuriser, featuriser._with_topics(features)


def _weigh_all(
    recipe: Recipe, terms: Mapping[str, Terms], records: int, known: Vocabulary | None = None
) -> tuple[Vocabulary, Features]:
    def weigh(
        number: int,
    ) -> tuple[sparse.csc_array, NDArray[np.uint64], NDArray[np.int32], NDArray[np.float64]]:
        space = recipe.spaces[number]
        keys, counts = _count(recipe, space, terms, records)
        if known is None:
            frequencies = np.diff(counts.indptr)
            # A term of one record teaches nothing, but it does lengthen that record.
            kept = frequencies > 1
            if recipe.weighting == "sublinear":
                counts.data *= np.repeat(frequencies <= 0.95 * records, frequencies)
        else:
            columns = known.columns(number, keys)
            kept = columns >= 0
            frequencies = np.append(known.frequencies, 1)[columns]
        marks = counts @ (_scramble(frequencies) >> np.uint64(40)).astype(np.float64) if number == 0 else None
        loudness = np.tile(np.float32([space.loudness.get(name, 0) for name in recipe.fields]), records)
        _weigh(counts, frequencies, known.records if known else records, recipe.weighting, loudness)
        return (
            counts[:, kept],
            keys[kept].astype(np.uint64) | np.uint64(number << 32),
            frequencies[kept],
            marks,
        )

    blocks, keys, frequencies, marks = zip(*map_shards(weigh, range(len(recipe.spaces))), strict=True)
    matrix, found = sparse.hstack(blocks, format="csc"), np.concatenate(keys)
    vocabulary = known or Vocabulary(found, np.concatenate(frequencies), records)
    matrix = matrix.tocsr()
    if known:
        columns = np.searchsorted(known.keys, found).astype(np.int32)[matrix.indices]
        matrix = sparse.csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(known.keys)))
    present = np.zeros((records, len(recipe.fields)), bool)
    for field, names in enumerate(recipe.fields.values()):
        for name in names:
            present[terms[name].records, field] = True
    lots = _scramble(marks[0].reshape(present.shape).sum(axis=1).view(np.uint64))
    return vocabulary, Features(matrix, present, np.empty(0, np.float32), lots)


def _count(
    recipe: Recipe, space: Space, terms: Mapping[str, Terms], records: int
) -> tuple[Keys, sparse.csc_array]:
    """The distinct keys of a space, and their counts in each row. One integer sort does all the grouping."""
    fields = list(recipe.fields)
    parts, amounts = [], None
    for name in space.loudness:
        for column in (terms[column] for column in recipe.fields[name]):
            column = column.only_telling() if space.telling else column
            amounts = column.amounts
            for length in space.lengths if amounts is None else (1,):
                owners, keys = column.singles() if length == 1 else column.pairs()
                part = keys.astype(np.uint64)
                part <<= np.uint64(32)
                part |= (owners * len(fields) + fields.index(name)).view(np.uint32)
                parts.append(part)
    cells = np.concatenate(parts)
    if amounts is None:
        cells.sort()
        starts = _run_starts(cells)
        cells, counts = cells[starts[:-1]], np.diff(starts)
    else:
        cells, inverse = np.unique(cells, return_inverse=True)
        counts = np.bincount(inverse, amounts)
    keys = (cells >> np.uint64(32)).astype(np.uint32)
    starts = _run_starts(keys).astype(np.int32)
    shape = records * len(fields), len(starts) - 1
    return keys[starts[:-1]], sparse.csc_array(
        (counts.astype(np.float32), cells.astype(np.int32), starts), shape
    )


def _weigh(
    counts: sparse.csc_array,
    frequencies: NDArray[np.int32],
    records: int,
    weighting: Weighting,
    loudness: Floats,
) -> None:
    """Turn counts into tf-idf rows of length `loudness`, in place."""
    if weighting == "raw":
        return
    amounts = np.abs(counts.data)
    if weighting == "paper":
        amounts = np.log1p(amounts / np.bincount(counts.indices, amounts).astype(np.float32)[counts.indices])
        rarity = np.log(records / frequencies)
    else:
        rarity = (1 + np.log((1 + records) / (1 + frequencies))).clip(0.1) ** (
            _IDF_POWER if weighting == "soft" else 1
        )
        amounts = np.minimum(amounts, 1 + np.log(np.maximum(amounts, 1)))
    amounts *= np.repeat(rarity.astype(np.float32), np.diff(counts.indptr))
    signs, counts.data = counts.data, amounts**2
    lengths = np.sqrt(counts @ np.ones(counts.shape[1], np.float32))
    amounts *= (loudness / np.maximum(lengths, 1e-12))[counts.indices]
    counts.data = np.copysign(amounts, signs, out=amounts)


def _run_starts(values: NDArray[np.unsignedinteger]) -> Rows:
    """Where each run of equal values starts, and then the end of the last."""
    starts = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:-1])
    return np.flatnonzero(starts)


def _scramble(numbers: NDArray[np.integer]) -> NDArray[np.uint64]:
    mixed = numbers.astype(np.uint64)
    for _ in range(3):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return mixed
