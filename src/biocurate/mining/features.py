"""What is known of each proposed AND, as numbers from which its chance of being right is estimated."""

import numpy as np
from numpy import log1p
from scipy.sparse import csr_array

from biocurate.mining.candidates import Candidates
from biocurate.mining.corpus import NO_TAXON, Status
from biocurate.mining.items import ItemFacts
from biocurate.mining.sparse import Array, flags, row_max, row_sizes


def describe(candidates: Candidates, facts: ItemFacts) -> Array:
    """A row for each AND: its prior log odds, then features of the order of 1."""
    purity = _purity(candidates, candidates.corpus.has_item)
    features = {
        **_testimony(candidates),
        **_conditions(candidates, facts, purity),
        **_label(candidates, facts, purity),
        **_enzymes(candidates, facts),
    }
    return np.column_stack([_prior(candidates), np.ones(len(candidates)), *features.values()])


def _prior(candidates: Candidates) -> Array:
    """The rule of succession, in which an error counts double and all repeats together add half a witness."""
    repeats = np.minimum(candidates.proteins[0] - candidates.right, 1) / 2
    return np.asarray(np.log((candidates.right + repeats + 1) / (2 * candidates.wrong + 1)))


def _testimony(candidates: Candidates) -> dict[str, Array]:
    corpus, counts = candidates.corpus, candidates.counts
    return {
        "right": log1p(candidates.right),
        "wrong": log1p(candidates.wrong),
        "unopposed": log1p(candidates.right) * (candidates.wrong == 0),
        "few_witnesses": 1 / (1 + candidates.right),
        "genera": log1p(candidates.genera),
        "other_items": log1p(row_sizes(candidates.seen) - row_sizes(candidates.shared)),
        "other_label": log1p(counts[:, Status.OTHER_LABEL]),
        "other_enzyme": log1p(counts[:, Status.OTHER_ENZYME]),
        "blank": log1p(counts[:, Status.BLANK]),
        "vaguer": log1p(counts[:, Status.VAGUER]),
        "implied": counts[:, Status.IMPLIED] / candidates.right * ~candidates.stops_short,
        "labels_met": log1p(row_sizes(candidates.having(*Status) @ corpus.stated)),
        "hidden": log1p(np.maximum(candidates.hidden, 0)),
    }


def _conditions(candidates: Candidates, facts: ItemFacts, purity: csr_array) -> dict[str, Array]:
    required = candidates.required
    # Shared by all supporters, yet neither required nor implied: the AND may fire on proteins without them.
    omitted = flags(candidates.shared - required - required @ facts.ancestors)
    subfamilies = flags(required @ facts.children) - flags(candidates.seen) - candidates.forbidden

    def requires(kind: Array) -> Array:
        return np.asarray(required @ kind > 0)

    return {
        "family": requires(facts.is_family),
        "leaf_family": requires(facts.is_family & facts.is_leaf),
        "child": requires(facts.is_child),
        "plainly_named": requires(~facts.is_vague & ~facts.is_superfamily),
        "only_superfamilies": ~requires(~facts.is_superfamily),
        "purest_item": candidates.best(purity, required),
        "omitted_families": log1p(omitted @ facts.is_family),
        "omitted_domains": log1p(omitted @ facts.is_domain),
        "open_to_unseen_subfamilies": row_sizes(flags(subfamilies)) > 0,
        "taxon": candidates.taxon != NO_TAXON,
    }


def _label(candidates: Candidates, facts: ItemFacts, purity: csr_array) -> dict[str, Array]:
    corpus, label, training = candidates.corpus, candidates.label, candidates.training
    stated = training.witnesses @ corpus.stated
    # Some branches, such as amino-acid biosynthesis, have a family for each step; others borrow enzymes.
    marked = np.bincount(corpus.branch, row_max(purity, purity.data) * stated)
    branch_purity = (marked + 1) / (np.bincount(corpus.branch, stated) + 2)
    return {
        "label_witnesses": log1p(training.witnesses @ corpus.implied)[label],
        "label_genera": log1p(row_sizes(csr_array(corpus.implied.T) @ training.genera))[label],
        "stated_parents": log1p(corpus.parents @ stated)[label],
        "branch_purity": branch_purity[corpus.branch[label]],
        "named_alike": log1p(candidates.best(facts.name_likeness, candidates.required)),
        "process_alike": log1p(candidates.best(facts.process_likeness, candidates.required)),
    }


def _enzymes(candidates: Candidates, facts: ItemFacts) -> dict[str, Array]:
    """EC numbers as a stepping stone: they tell an unannotated member from another enzyme."""
    has_ec, supporters = candidates.corpus.has_ec, candidates.supporters
    numbers = flags(supporters @ has_ec)
    unlabelled = csr_array(candidates.having(Status.OTHER_ENZYME) * candidates.training.witnesses) @ has_ec
    return {
        "enzyme": row_sizes(numbers) > 0,
        "ec_numbers_met": log1p(row_sizes(candidates.having(*Status) @ has_ec)),
        "ec_marks_label": candidates.best(_purity(candidates, has_ec), numbers),
        "entry_marks_ec": ((candidates.required @ facts.ec_numbers) * numbers).sum(axis=1) > 0,
        "unannotated_members": log1p((unlabelled * numbers).sum(axis=1)),
        "fusions": supporters @ (row_sizes(has_ec) > 1) / row_sizes(supporters),
    }


def _purity(candidates: Candidates, traits: csr_array) -> csr_array:
    """By label and trait: the share of the witnesses with the trait that have the label, shrunk toward 0."""
    weighted = csr_array(traits * candidates.training.witnesses[:, None])
    return csr_array(candidates.corpus.implied.T @ weighted * (1 / (weighted.sum(axis=0) + 1)))
