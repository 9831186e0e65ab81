"""Which of the scored ANDs are worth keeping, and those as readable clauses."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from biocurate.mining.candidates import OPPOSING, Candidates
from biocurate.mining.corpus import NO_TAXON, Status
from biocurate.mining.sparse import Array, flags
from biocurate.mining.statistics import EXAMPLES, Counts
from biocurate.rules import Clause, Condition, Field

_LOWEST_SCORE = 0.5  # kept for users who lower the threshold
_WORTH_A_CONDITION = 0.01  # of score


class _And(NamedTuple):
    row: int
    score: float
    items: frozenset[int]
    conditions: frozenset[tuple[str, int]]
    supporters: list[int]


def select(candidates: Candidates, scores: Array, threshold: float, field: Field) -> dict[str, list[Clause]]:
    """Each label's ANDs, best first."""
    order = np.argsort(candidates.label, kind="stable")
    order = order[scores[order] >= _LOWEST_SCORE]
    candidates, scores = candidates[order], scores[order]
    required, forbidden, supporters = map(
        _lists, (candidates.required, candidates.forbidden, candidates.supporters)
    )
    ands = (
        _And(
            row,
            score,
            frozenset(required[row]),
            _conditions(required[row], forbidden[row], taxon),
            supporters[row],
        )
        for row, (score, taxon) in enumerate(zip(scores.tolist(), candidates.taxon.tolist(), strict=True))
    )
    kept = [
        each.row
        for _, rivals in groupby(ands, lambda each: candidates.label[each.row])
        for each in _useful(_plainest(list(rivals), threshold), threshold)
    ]
    found: dict[str, list[Clause]] = {}
    for label, clause in _clauses(candidates[np.array(kept, int)], scores[kept], field):
        found.setdefault(label, []).append(clause)
    return found


def _plainest(rivals: list[_And], threshold: float) -> list[_And]:
    """Drop the ANDs that only add conditions to one that is about as safe."""
    kept: list[_And] = []
    for each in sorted(rivals, key=lambda each: len(each.conditions)):
        enough = max(each.score - _WORTH_A_CONDITION, threshold if each.score >= threshold else 0)
        if not any(other.score >= enough and other.conditions <= each.conditions for other in kept):
            kept.append(each)
    return kept


def _useful(rivals: list[_And], threshold: float) -> list[_And]:
    """Keep the ANDs that add coverage, and safe ones that fire where a scan lacks the others' items.

    What only one of several supporters has is that protein's quirk, and no alternative.
    """
    least_supporters = min(2, max(len(each.supporters) for each in rivals))
    kept: list[_And] = []
    covered: set[int] = set()
    used: set[int] = set()
    for each in sorted(rivals, key=lambda each: (-each.score, len(each.conditions), sorted(each.conditions))):
        alternative = not each.items <= used or any(each.conditions < other.conditions for other in kept)
        safe = each.score >= threshold and len(each.supporters) >= least_supporters
        if (alternative and safe) or not covered.issuperset(each.supporters):
            kept.append(each)
            covered.update(each.supporters)
            used |= each.items
    return kept


def _clauses(kept: Candidates, scores: Array, field: Field) -> Iterator[tuple[str, Clause]]:
    corpus, proteins = kept.corpus, kept.training.proteins
    total, heads = int(proteins.sum()), (proteins @ corpus.implied).astype(int).tolist()
    right, support = (counts.tolist() for counts in kept.proteins)
    required, forbidden, shared = (
        [tuple(corpus.items[item] for item in row) for row in _lists(items)]
        for items in (kept.required, kept.forbidden, flags(kept.shared - kept.required))
    )
    supporters, vetoed, opponents = (
        [tuple(corpus.ids[profile] for profile in row[:EXAMPLES]) for row in _lists(profiles)]
        for profiles in (kept.supporters, kept.having(Status.VETOED), kept.having(*OPPOSING, Status.VAGUER))
    )
    for row, (label, taxon) in enumerate(zip(kept.label.tolist(), kept.taxon.tolist(), strict=True)):
        conditions = [Condition(field, (item,)) for item in required[row]]
        if forbidden[row]:
            conditions.append(Condition(field, forbidden[row], negated=True))
        if taxon != NO_TAXON:
            conditions.append(Condition("taxon", (corpus.taxa[taxon],)))
        clause = Counts(total, support[row], heads[label], right[row]).clause(
            tuple(conditions),
            float(scores[row]),
            examples=supporters[row],
            counter_examples=tuple(dict.fromkeys(vetoed[row] + opponents[row]))[:EXAMPLES],
            shared=shared[row] if field == "signature" else (),
        )
        yield corpus.labels[label], clause


def _conditions(required: list[int], forbidden: list[int], taxon: int) -> frozenset[tuple[str, int]]:
    within = [] if taxon == NO_TAXON else [("within", taxon)]
    return frozenset(
        [*(("has", item) for item in required), *(("lacks", item) for item in forbidden), *within]
    )


def _lists(matrix: csr_array) -> list[list[int]]:
    columns = matrix.sorted_indices().indices.tolist()
    return [columns[start:end] for start, end in pairwise(matrix.indptr.tolist())]
