"""Records as a sparse matrix, with a row for each field of each record and a column for each term."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from biocurate.parallel import map_shards
from biocurate.triage.counting import Block, tf_idf
from biocurate.triage.recipes import Recipe
from biocurate.triage.terms import Keys, Terms, read_terms, with_headings
from biocurate.triage.topics import Floats, Topics, find_topics

Rows = NDArray[np.intp]

_TOPIC_SAMPLE = 4000
_BATCH = 2000  # records at a time, so that temporary arrays stay small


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
        wanted = _in_space(space, keys)
        if not len(self.keys):
            return np.full(len(keys), -1)
        places = np.searchsorted(self.keys, wanted).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == wanted, places, -1)

    def frequencies_of(self, space: int, keys: Keys) -> NDArray[np.int32]:
        """An unknown term counts as seen once."""
        columns, frequencies = self.columns(space, keys), np.ones(len(keys), np.int32)
        frequencies[columns >= 0] = self.frequencies[columns[columns >= 0]]
        return frequencies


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

    def with_blank(self, present: NDArray[np.bool_]) -> "Features":
        """These records, and one more that has the fields `present` but no known term in them."""
        rows = sparse.csr_array((len(present), self.matrix.shape[1]), dtype=np.float32)
        return Features(
            sparse.vstack([self.matrix, rows], format="csr"),
            np.vstack([self.present, present]),
            np.pad(self.topics, ((0, 1), (0, 0), (0, 0))),
            np.pad(self.lots, (0, 1)),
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
        return np.ravel(records[:, None] * fields + np.arange(fields))


@dataclass(frozen=True)
class Featuriser:
    """Turns records into features by the terms and topics of the collection that it was made from."""

    recipe: Recipe
    vocabulary: Vocabulary
    topics: Topics

    def __call__(self, terms: Mapping[str, Terms], records: int) -> Features:
        return _with_topics(_weigh_all(self.recipe, terms, records, self.vocabulary)[1], self.topics)

    def subject(self, features: Features, records: Rows) -> sparse.csr_array:
        """What each of these records is about."""
        return features.by_record(records, self.vocabulary.width(len(self.recipe.subject)))


def batches(rows: Rows) -> list[Rows]:
    """At least one, even if it is empty."""
    return np.split(rows, range(_BATCH, len(rows), _BATCH))


def read_columns(records: pl.DataFrame, recipe: Recipe) -> dict[str, Terms]:
    if {"mesh", "keywords"} <= set(recipe.columns):
        records = with_headings(records)
    columns = records.select(recipe.columns).get_columns()
    terms = map_shards(partial(read_terms, plain=recipe.plain), columns)
    return dict(zip(recipe.columns, terms, strict=True))


def learn_features(recipe: Recipe, terms: Mapping[str, Terms], records: int) -> tuple[Featuriser, Features]:
    vocabulary, features = _weigh_all(recipe, terms, records)
    sample = features.draw(features.present.sum(axis=1) > 0, _TOPIC_SAMPLE if recipe.topics else 0)
    featuriser = Featuriser(recipe, vocabulary, find_topics(features.by_record(sample), recipe.topics))
    return featuriser, _with_topics(features, featuriser.topics)


def _weigh_all(
    recipe: Recipe, terms: Mapping[str, Terms], records: int, known: Vocabulary | None = None
) -> tuple[Vocabulary, Features]:
    def weigh(number: int) -> list[Block]:
        collection = (partial(known.frequencies_of, number), known.records) if known else None
        return tf_idf(recipe, recipe.spaces[number], terms, records, collection)

    spaces = list(map_shards(weigh, range(len(recipe.spaces))))
    keys = np.concatenate([_in_space(n, block.keys) for n, blocks in enumerate(spaces) for block in blocks])
    frequencies = np.concatenate([block.frequencies for blocks in spaces for block in blocks])
    lots = _lots([block for blocks in spaces[: len(recipe.subject)] for block in blocks], len(recipe.fields))
    matrix = sparse.hstack([block.matrix for blocks in spaces for block in blocks], format="csc")
    del spaces
    matrix = matrix.tocsr()
    if known:
        columns = np.searchsorted(known.keys, keys).astype(np.int32)[matrix.indices]
        matrix = sparse.csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(known.keys)))
    present = np.zeros((records, len(recipe.fields)), bool)
    for field, names in enumerate(recipe.fields.values()):
        for name in names:
            present[terms[name].records, field] = True
    features = Features(matrix, present, np.empty(0, np.float32), lots)
    return known or Vocabulary(keys, frequencies, records), features


def _with_topics(features: Features, topics: Topics) -> Features:
    matrix, step = features.matrix, _BATCH * features.present.shape[1]
    slices = (matrix[start : start + step] for start in range(0, matrix.shape[0] + 1, step))
    located = np.concatenate(list(map_shards(topics.locate, slices)))
    return replace(features, topics=located.reshape(*features.present.shape, located.shape[1]))


def _in_space(space: int, keys: Keys) -> NDArray[np.uint64]:
    return keys.astype(np.uint64) | np.uint64(space << 32)


def _lots(blocks: list[Block], fields: int) -> NDArray[np.uint64]:
    """From how common a record's terms are, not which they are, so renumbering features changes nothing."""
    sums = np.zeros(blocks[0].matrix.shape[0], np.uint64)
    for block in blocks:
        marks = np.repeat(_scramble(block.frequencies), np.diff(block.matrix.indptr))
        np.add.at(sums, block.matrix.indices, marks)
    return _scramble(sums.reshape(-1, fields).sum(axis=1))


def _scramble(numbers: NDArray[np.integer]) -> NDArray[np.uint64]:
    mixed = numbers.astype(np.uint64)
    for _ in range(3):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return mixed
