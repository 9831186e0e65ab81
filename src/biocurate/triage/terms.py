"""From a column of records to a stream of terms. Only distinct spellings are ever looked at as text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray

Keys = NDArray[np.uint32]
Indices = NDArray[np.int32]

_TC_NUMBER, _DOTTED_NUMBER, _WORD_OR_ION = (
    r"[0-9]\.[A-Z](?:\.[0-9]+)+",
    r"[0-9]+(?:\.[0-9]+)+",
    r"[\p{L}\p{N}\p{M}]+(?:\(\d?\+\)|[+⁺]*)",
)
_TOKEN = "|".join((_TC_NUMBER, _DOTTED_NUMBER, _WORD_OR_ION, r"[%=<>±/(.,;:?\[]"))
_QUANTITY = r"^[0-9]+(?:\.[0-9]+)?$"
# These tell when, and whether, a paper was indexed; not what it is.
_INDEXING_TYPES = r"(?i)^(?:journal[ -]article|research[ -]support|english abstract|research-article)"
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

    def only_telling(self) -> "Terms":
        kept = np.flatnonzero(self.telling[self.codes])
        amounts = None if self.amounts is None else self.amounts[kept]
        return replace(self, records=self.records[kept], codes=self.codes[kept], amounts=amounts)

    def singles(self) -> tuple[Indices, Keys]:
        return self.records, self.keys[self.codes]

    def pairs(self) -> tuple[Indices, Keys]:
        keys, together = self.keys[self.codes], self.records[1:] == self.records[:-1]
        return self.records[1:][together], (keys[:-1] * np.uint32(0x9E3779B1) + keys[1:])[together]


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
    records, chunk_codes, chunks = _encode(texts.str.split(" "))
    owners, token_codes, spellings = _encode(chunks.str.extract_all(r"\w\w+" if plain else _TOKEN))
    words = spellings.str.normalize("NFKC").str.to_lowercase().str.replace(r"\((\d?\+)\)", "$1")
    is_quantity = words.str.contains(_QUANTITY)
    telling = (words.str.contains(r"\w[\w+.]") & ~is_quantity & ~words.is_in(_STOP_WORDS)).to_numpy()
    # That a paper reports a number says more than the number, which may also be a year.
    shapes = words.str.replace_all("[0-9]", "0").str.replace(r"\.0+", ".0")
    stemmer = Stemmer.Stemmer("english", 0)
    keys = _hash(words if plain else stemmer.stemWords(shapes.zip_with(is_quantity, words).to_list()))

    # Put each chunk's tokens in its place.
    sizes = np.bincount(owners, minlength=len(chunks)).astype(np.int32)
    counts = sizes[chunk_codes]
    shifts = np.cumsum(sizes, dtype=np.int32)[chunk_codes] - np.cumsum(counts, dtype=np.int32)
    places = np.repeat(shifts, counts)
    places += np.arange(len(places), dtype=np.int32)
    return Terms(np.repeat(records, counts), token_codes[places], spellings, keys, telling)


def _phrases(lists: pl.Series) -> Terms:
    records, codes, spellings = _encode(lists)
    phrases = spellings.str.to_lowercase().str.replace_all(r"[^\w+]+", " ").str.strip_chars()
    usable = phrases != ""
    if lists.name == "publication_types":
        usable &= ~phrases.str.contains(_INDEXING_TYPES)
    return Terms(records, codes, spellings, _hash("=" + phrases), usable.to_numpy()).only_telling()


def _counts(lines: pl.Series) -> Terms:
    records, codes, pairs = _encode(lines.str.split(" "))
    parts = pairs.str.split_exact(":", 1).struct.unnest()
    numbers, amounts = parts[:, 0], parts[:, 1].cast(pl.Float32).fill_null(0).to_numpy()
    usable = np.isfinite(amounts) & (amounts != 0)
    return Terms(records, codes, numbers, _hash(numbers), usable, amounts[codes]).only_telling()


def _encode(lists: pl.Series) -> tuple[Indices, Indices, pl.Series]:
    """For each item of the lists, its row and its place among the distinct items; and those items."""
    sizes = lists.list.len().to_numpy()
    items = lists.filter(sizes > 0).explode().fill_null("").cast(pl.Categorical(pl.Categories.random()))
    codes = items.to_physical().to_numpy().view(np.int32)
    # Threads number the items in any order, and may leave gaps.
    examples = np.zeros(codes.max(initial=-1) + 1, np.int32)
    examples[codes] = np.arange(len(codes), dtype=np.int32)
    rows = np.repeat(np.arange(len(lists), dtype=np.int32), sizes)
    return rows, codes, items.gather(examples).cast(pl.String)


def _hash(terms: Iterable[str]) -> Keys:
    return np.fromiter(map(crc32, map(str.encode, terms)), np.uint32)
