"""Liberal proposals of ANDs, and the profiles that each of them matches."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, triu, vstack

from biocurate.mining.corpus import NO_TAXON, Corpus, Sample, Status
from biocurate.mining.items import ItemFacts
from biocurate.mining.settings import Settings
from biocurate.mining.sparse import Array, cell_rows, flags, from_pairs, look_up, masked, row_max, row_sizes

_MIN_SHARE = 0.15  # of the witnesses that an AND matches, those that must support it for it to be narrowed
_MAX_FORBIDDEN = 4
_ESTABLISHED = 30  # supporting witnesses, from which a lone item needs no other to vouch for it
_WORTH_AN_ITEM = 0.05  # of confidence
_BATCH = 10_000  # sets of items matched at once, which bounds the memory


@dataclass(frozen=True)
class Candidates:
    """ANDs with a label each, as seen by a `training` sample."""

    corpus: Corpus
    training: Sample
    label: Array
    required: csr_array  # by item
    forbidden: csr_array
    taxon: Array
    matches: csr_array  # by profile, held-out ones too; a cell is the profile's Status + 1
    hidden: Array  # witnesses against the AND that its taxon or forbidden items keep out

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, rows: Array) -> "Candidates":
        return replace(self, **{name: getattr(self, name)[rows] for name in _BY_CANDIDATE})

    def by_status(self, weights: Array) -> Array:
        """For each AND and Status, the summed `weights` of the profiles that it matches."""
        bins = cell_rows(self.matches) * len(Status) + (self.matches.data - 1)
        sums = np.bincount(bins, weights[self.matches.indices], len(self) * len(Status))
        return sums.reshape(-1, len(Status))

    def having(self, *statuses: Status) -> csr_array:
        """The training profiles that each AND matches and that have one of `statuses`."""
        wanted = np.isin(np.arange(len(Status)), statuses)[self.matches.data - 1]
        return flags(masked(self.matches, wanted & (self.training.witnesses > 0)[self.matches.indices]))

    @cached_property
    def counts(self) -> Array:
        return self.by_status(self.training.witnesses)

    @property
    def right(self) -> Array:
        return np.asarray(self.counts[:, SUPPORTING].sum(axis=1))

    @property
    def wrong(self) -> Array:
        return np.asarray(self.counts[:, OPPOSING].sum(axis=1))

    @cached_property
    def supporters(self) -> csr_array:
        return self.having(*SUPPORTING)

    @property
    def genera(self) -> Array:
        return row_sizes(self.supporters @ self.training.genera)

    @cached_property
    def seen(self) -> csr_array:
        """For each item, the supporting profiles that have it."""
        return self.supporters @ self.corpus.has_item

    @cached_property
    def shared(self) -> csr_array:
        """The items that all supporters have."""
        return flags(masked(self.seen, self.seen.data == row_sizes(self.supporters)[cell_rows(self.seen)]))

    @property
    def stops_short(self) -> Array:
        """Whether the label is only a parent of the supporters' own, which differ."""
        return np.asarray(self.counts[:, Status.STATED] == 0)

    @cached_property
    def proteins(self) -> tuple[Array, Array]:
        """The training proteins that support each AND, and all that support or oppose it."""
        counts = self.by_status(self.training.proteins).astype(int)
        right = counts[:, SUPPORTING].sum(axis=1)
        return right, right + counts[:, [*OPPOSING, Status.VAGUER]].sum(axis=1)

    def best(self, table: csr_array, traits: csr_array) -> Array:
        """The highest value in `table`, which is by label and trait, among each AND's `traits`."""
        return row_max(traits, look_up(table, self.label[cell_rows(traits)], traits.indices))

    def narrowed(self, keep: Array) -> "Candidates":
        """These ANDs, matching only those of their profiles for which `keep` holds."""
        narrow = replace(self, matches=masked(self.matches, keep))
        return replace(narrow, hidden=self.hidden + self.wrong - narrow.wrong)


SUPPORTING = (Status.IMPLIED, Status.STATED)
OPPOSING = (Status.BLANK, Status.OTHER_ENZYME, Status.OTHER_LABEL, Status.VETOED)
_BY_CANDIDATE = ("label", "required", "forbidden", "taxon", "matches", "hidden")


def propose(corpus: Corpus, training: Sample, facts: ItemFacts, settings: Settings) -> Candidates:
    """Single items, telling pairs and all that their supporters share; then those narrowed further."""
    proteins, labelled = (
        np.bincount(corpus.item_set, counts, corpus.item_sets.shape[0])
        for counts in (training.proteins, training.proteins * (row_sizes(corpus.stated) > 0))
    )
    bodies = _singles_and_pairs(corpus.item_sets, proteins, labelled)
    simple = _without_needless(_label(corpus, training, bodies))
    whole = vstack([simple.shared, corpus.item_sets[labelled > 0]], format="csr")
    whole = masked(whole, facts.is_stable[whole.indices])
    plain = _join([simple, _label(corpus, training, whole[_first_of_each(whole)])])
    plain = _without_needless(plain[_first_of_each(plain.required, plain.label)])
    faulty = plain[(plain.wrong > 0) & ~plain.stops_short]
    found = _join([plain, _within_taxa(faulty), _without_siblings(faulty, facts)])

    right, support = found.proteins
    below_top = corpus.has_parent[found.label]
    likely = np.where(found.stops_short, (found.wrong == 0) & below_top, found.right >= found.wrong)
    confident = right / np.maximum(support, 1) >= settings.min_confidence
    return found[likely & confident & (support >= settings.min_support)]


def _singles_and_pairs(sets: csr_array, proteins: Array, labelled: Array) -> csr_array:
    """From item `sets`, with the `proteins` of each and the `labelled` ones among them."""
    together, seen = (csr_array(sets.T @ (sets * counts[:, None])) for counts in (proteins, labelled))
    first, second = triu(seen).nonzero()
    alone = together.diagonal()
    # A pair that matches all that one of its items does adds nothing to that item.
    telling = look_up(together, first, second) < np.minimum(alone[first], alone[second])
    keep = (first == second) | (telling & (look_up(seen, first, second) >= 2))
    rows = np.tile(np.arange(keep.sum()), 2)
    return from_pairs(rows, np.concatenate([first[keep], second[keep]]), shape=(keep.sum(), len(alone)))


def _label(corpus: Corpus, training: Sample, bodies: csr_array) -> Candidates:
    """Give each set of items the labels that enough of its witnesses have."""
    starts = range(0, max(bodies.shape[0], 1), _BATCH)
    return _join([_label_batch(corpus, training, bodies[start : start + _BATCH]) for start in starts])


def _label_batch(corpus: Corpus, training: Sample, bodies: csr_array) -> Candidates:
    witnesses = training.witnesses
    common = bodies @ corpus.item_sets.T
    sets = flags(masked(common, common.data == row_sizes(bodies)[cell_rows(common)]))
    shape = (sets.shape[1], corpus.size)
    matches = sets @ from_pairs(corpus.item_set, np.arange(corpus.size), shape=shape)

    right = matches @ csr_array(corpus.implied * witnesses[:, None])
    right.eliminate_zeros()
    right = masked(right, right.data >= _MIN_SHARE * (matches @ witnesses)[cell_rows(right)])
    body, label = cell_rows(right), right.indices

    # A parent is worth calling only where it has supporters that none of its children has.
    above = corpus.parents[label]
    child = cell_rows(above)
    level = look_up(right, body[child], above.indices) <= right.data[child] + 1e-9
    covered = from_pairs(body[child][level], above.indices[level], shape=right.shape)
    keep = look_up(covered, body, label) == 0
    body, label = body[keep], label[keep]

    matches = matches[body]
    matches.data = corpus.status(matches.indices, label[cell_rows(matches)]) + 1
    forbidden = csr_array((len(body), bodies.shape[1]), dtype=np.float32)
    taxon = np.full(len(body), NO_TAXON)
    return Candidates(corpus, training, label, bodies[body], forbidden, taxon, matches, np.zeros(len(body)))


def _without_needless(plain: Candidates) -> Candidates:
    """Drop the ANDs of several items, of which one is established and does about as well alone."""
    required, single = plain.required, row_sizes(plain.required) == 1
    confidence = plain.right / (plain.right + plain.wrong)
    established = np.flatnonzero(single & (plain.right >= _ESTABLISHED))
    cells = plain.label[established], required[established].indices
    alone = csr_array((confidence[established], cells), shape=(len(plain.corpus.labels), required.shape[1]))
    return plain[single | (plain.best(alone, required) < confidence - _WORTH_AN_ITEM)]


def _within_taxa(faulty: Candidates) -> Candidates:
    """Restrict ANDs to a domain or phylum that has several supporting genera and few counter-examples."""
    corpus = faulty.corpus
    weighted = csr_array(corpus.in_taxon * faulty.training.witnesses[:, None])
    right = faulty.supporters @ weighted
    rows, taxa = cell_rows(right), right.indices
    left = look_up(faulty.having(*OPPOSING) @ weighted, rows, taxa)
    # Any small taxon is free of a rare error, so it must have fewer than chance would give it.
    by_chance = right.data * faulty.wrong[rows] / faulty.right[rows]
    keep = (right.data >= np.maximum(left, 2)) & (left <= faulty.wrong[rows] / 4) & (left + 1 < by_chance)
    narrow = replace(faulty[rows[keep]], taxon=taxa[keep])
    cells = narrow.matches.indices, narrow.taxon[cell_rows(narrow.matches)]
    narrow = narrow.narrowed(look_up(corpus.in_taxon, *cells) > 0)
    return narrow[narrow.genera >= 2]


def _without_siblings(faulty: Candidates, facts: ItemFacts) -> Candidates:
    """Forbid the families of counter-examples, and domains of vetoed proteins, that no supporter has."""
    has_item = faulty.corpus.has_item
    opposed, vetoed = faulty.having(*OPPOSING) @ has_item, faulty.having(Status.VETOED) @ has_item
    siblings = flags(flags(opposed * facts.is_family + vetoed * facts.is_stable) - flags(faulty.seen))
    keep = (row_sizes(siblings) > 0) & (row_sizes(siblings) <= _MAX_FORBIDDEN)
    narrow = replace(faulty[keep], forbidden=siblings[keep])
    barred = narrow.forbidden @ has_item.T
    return narrow.narrowed(look_up(barred, cell_rows(narrow.matches), narrow.matches.indices) == 0)


def _join(parts: Sequence[Candidates]) -> Candidates:
    columns = {name: [getattr(part, name) for part in parts] for name in _BY_CANDIDATE}
    joined: dict[str, Any] = {
        name: np.concatenate(values) if isinstance(values[0], np.ndarray) else vstack(values, format="csr")
        for name, values in columns.items()
    }
    return replace(parts[0], **joined)


def _first_of_each(rows: csr_array, tags: Array | int = 0) -> Array:
    """The positions of the distinct rows, told apart by a 64-bit fingerprint."""
    codes = np.random.default_rng(0).integers(2**63, size=rows.shape[1])
    return np.sort(np.unique(rows.astype(np.int64) @ codes + tags, return_index=True)[1])
