"""From a column of records to a stream of terms. Only distinct spellings are ever looked at as text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from zlib import crc32

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray

from biocurate.parallel import map_shards

Keys = NDArray[np.uint32]
Indices = NDArray[np.int32]

_BATCH = 1000
_TOKEN = r"""(?x)
    [0-9]\.[A-Z](?:\.[0-9]+)+                   # a TC number
  | [0-9]+(?:\.[0-9]+)+                         # a decimal or an EC number
  | [\p{L}\p{N}\p{M}]+(?:<su[bp]>[\w+]+</su[bp]>)*(?:\(\d?\+\)|[+⁺]*)    # a word or an ion
  | [%=<>±/(.,;:?\[]
"""
_MARKUP = r"</?(?:[biup]|em|br|h[1-6]|strong|italic|bold)/?>"
_MESH_SIGN = r"^\*|/\*|^(?:Humans|Animals)$|/(?:chemistry|genetics|metabolism|physiology)"
_MESH_MARKS = r"\*|/[*a-z].*"  # of a major topic, and qualifiers
_QUANTITY = r"^[0-9]+(?:\.[0-9]+)?$"
# Publication types and UniProt keywords that tell when and how a record was curated, not what it is.
_BOOKKEEPING = (
    "^(?:journal article|research article|research support.*|english abstract"
    "|3d structure|(?:complete|reference) proteome|direct protein sequencing|proteomics identification)$"
)
_STOP_WORDS = """
    a about after all also among an and any are as at be because been before being between both but by can
    could did do does during each either for from had has have he her here his how however i if in into is it
    its may might more most much must neither no nor not of on only or other our over she should since so some
    such than that the their them then there therefore these they this those through thus to under up upon us
    very via was we were what when where whereas whether which while who whom whose will with within without
    would
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Terms:
    """Every occurrence of a term in one column, in reading order."""

    records: Indices  # by occurrence
    codes: Indices  # by occurrence: its place in the three arrays below
    spellings: pl.Series
    keys: Keys  # a hash of the term, the same on every machine and shared by its spellings
    telling: NDArray[np.bool_]  # whether the term would mean anything to a reader
    amounts: NDArray[np.float32] | None = None  # by occurrence, where the input gives counts

    def __getitem__(self, kept: slice | NDArray[np.intp]) -> "Terms":
        amounts = None if self.amounts is None else self.amounts[kept]
        return replace(self, records=self.records[kept], codes=self.codes[kept], amounts=amounts)

    def pieces(self, size: int) -> Iterator["Terms"]:
        """Whole records, with about `size` occurrences at a time."""
        cuts = np.searchsorted(self.records, self.records[::size])
        return (self[start:end] for start, end in pairwise((*cuts, len(self.records))))

    def of(self, records: NDArray[np.intp]) -> tuple[NDArray[np.intp], Indices]:
        """The occurrences in `records`: whose each is, by its place among them, and its code."""
        starts, ends = (np.searchsorted(self.records, records.astype(np.int32) + after) for after in (0, 1))
        lengths = ends - starts
        return np.repeat(np.arange(len(records)), lengths), self.codes.take(_ranges(ends, lengths))

    def only_telling(self) -> "Terms":
        return self[np.flatnonzero(self.telling.take(self.codes))]

    def singles(self) -> tuple[Indices, Keys]:
        return self.records, self.keys.take(self.codes)

    def pairs(self) -> tuple[Indices, Keys]:
        keys, together = self.keys.take(self.codes), self.records[1:] == self.records[:-1]
        return self.records[1:][together], (keys[:-1] * np.uint32(0x9E3779B1) + keys[1:])[together]


def with_headings(papers: pl.DataFrame) -> pl.DataFrame:
    """RIS files list MeSH among the keywords. Move it to where other formats have it."""
    keywords = pl.col("keywords").list
    moved = (pl.col("mesh").list.len() == 0) & keywords.eval(pl.element().str.contains(_MESH_SIGN)).list.any()
    headings = keywords.eval(pl.element().str.replace_all(_MESH_MARKS, ""))
    return papers.with_columns(
        mesh=pl.when(moved).then(headings).otherwise("mesh"),
        keywords=pl.when(moved).then([]).otherwise("keywords"),
    )


def read_terms(column: pl.Series, plain: bool = False) -> Terms:
    """Words from text, whole phrases from lists and journal names, or an SVMlight line's counts.

    Words are stemmed, and come with punctuation and the shapes of numbers, unless `plain`.
    """
    if column.name == "word_counts":
        return _counts(column)
    if column.name == "journal":
        return _phrases(column.reshape((-1, 1)).arr.to_list())
    return _words(column, plain) if column.dtype == pl.String else _phrases(column)


def _words(texts: pl.Series, plain: bool) -> Terms:
    # Splitting at spaces is far quicker than a regular expression, which only the distinct chunks need.
    chunks, starts = _Dictionary(), range(0, len(texts) + 1, _BATCH)
    encoded = list(map_shards(lambda start: chunks.encode(texts.slice(start, _BATCH).str.split(" ")), starts))
    tokens = _Dictionary()
    sizes, token_codes = tokens.encode(
        chunks.items().str.replace_all(_MARKUP, " ").str.extract_all(r"\w\w+" if plain else _TOKEN)
    )
    ends = np.cumsum(sizes, dtype=np.int32)

    def expand(batch: tuple[Indices, Indices]) -> tuple[Indices, Indices]:
        lengths, codes = batch
        counts = sizes.take(codes)
        totals = np.append(0, np.cumsum(counts))[np.cumsum(lengths)]
        return np.diff(totals, prepend=0), token_codes.take(_ranges(ends.take(codes), counts))

    lengths, codes = map(np.concatenate, zip(*map_shards(expand, encoded), strict=True))
    spellings = tokens.items()
    words = spellings.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"</?su[bp]>|\b\(|\)$", "")
    is_quantity = words.str.contains(_QUANTITY)
    telling = words.str.contains(r"\w[\w+.]") & ~is_quantity & ~words.is_in(pl.Series(_STOP_WORDS).implode())
    if not plain:
        # That a paper reports a number says more than the number, which may also be a year.
        shapes = words.str.replace_all("[0-9]", "0").str.replace(r"\.0+", ".0")
        words = Stemmer.Stemmer("english", 0).stemWords(shapes.zip_with(is_quantity, words).to_list())
    return Terms(_owners(lengths), codes, spellings, _hash(words), telling.to_numpy())


def _phrases(lists: pl.Series) -> Terms:
    dictionary = _Dictionary()
    lengths, codes = dictionary.encode(lists)
    spellings = dictionary.items()
    phrases = spellings.str.to_lowercase().str.replace_all(r"[^\w+]+", " ").str.strip_chars()
    usable = (phrases != "") & ~phrases.str.contains(_BOOKKEEPING)
    return Terms(_owners(lengths), codes, spellings, _hash("=" + phrases), usable.to_numpy()).only_telling()


def _counts(lines: pl.Series) -> Terms:
    dictionary = _Dictionary()
    lengths, codes = dictionary.encode(lines.str.split(" "))
    parts = dictionary.items().str.split_exact(":", 1).struct.unnest()
    numbers, amounts = parts[:, 0], parts[:, 1].cast(pl.Float32).fill_null(0).to_numpy()
    usable = np.isfinite(amounts) & (amounts != 0)
    return Terms(_owners(lengths), codes, numbers, _hash(numbers), usable, amounts[codes]).only_telling()


class _Dictionary:
    """Numbers distinct strings, in whatever order threads meet them."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self._encoded: list[pl.Series] = []

    def encode(self, lists: pl.Series) -> tuple[Indices, Indices]:
        """The length of each list, and the numbers of all their items."""
        lengths = lists.list.len().to_numpy().astype(np.int32)
        items = lists.explode(empty_as_null=False).fill_null("").cast(pl.Categorical(self._categories))
        self._encoded.append(items)
        return lengths, items.to_physical().to_numpy().view(np.int32)

    def items(self) -> pl.Series:
        """The strings by number. A number that was skipped has an empty one."""
        distinct = pl.concat(self._encoded).unique()
        numbers = distinct.to_physical().to_numpy()
        blank = pl.repeat("", int(numbers.max(initial=0)) + 1, eager=True)
        return blank.scatter(numbers, distinct.cast(pl.String))


def _ranges(ends: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.intp]:
    """The ranges with these ends and lengths, one after another."""
    return np.asarray(np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum()))


def _owners(lengths: Indices) -> Indices:
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def _hash(terms: Iterable[str]) -> Keys:
    return np.fromiter(map(crc32, map(str.encode, terms)), np.uint32)
