"""The one rule type: an OR of ANDs of conditions, with the annotations that it implies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

Field = Literal["signature", "taxon", "ec", "keyword", "go", "fragment"]


class Condition(NamedTuple):
    """True when a protein has any of `values`, or a descendant of one; `negated` turns that round.

    Values are InterPro or member-database accessions, NCBI taxon ids, EC numbers, keyword names or
    GO ids. A fragment condition has none.
    """

    field: Field
    values: tuple[str, ...] = ()
    negated: bool = False

    def __str__(self) -> str:
        if self.field == "fragment":
            text = "fragment"
        else:
            prefix = "" if self.field in ("signature", "go") else f"{self.field}:"
            text = "|".join(prefix + (f'"{value}"' if " " in value else value) for value in self.values)
        return f"!{text}" if self.negated else text


class Clause(NamedTuple):
    """An AND of conditions, and what training said of it. Imported rules have conditions alone."""

    conditions: tuple[Condition, ...]
    score: float | None = None  # the estimated chance that a call is right
    support: int | None = None  # training proteins that meet the conditions
    confidence: float | None = None
    lift: float | None = None
    log10_p: float | None = None  # of the G-test; the p-value itself underflows
    examples: tuple[str, ...] = ()  # a few supporters' accessions
    counter_examples: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()  # other signatures that all supporters have

    def __str__(self) -> str:
        return " ".join(map(str, self.conditions))

    def reaches(self, min_score: float) -> bool:
        return self.score is None or self.score >= min_score


class Annotation(NamedTuple):
    kind: str  # pathway, ec, keyword, go, or any other type of an imported rule
    value: str


class Rule(NamedTuple):
    id: str
    clauses: tuple[Clause, ...]
    annotations: tuple[Annotation, ...]


def stable_rule_id(annotation: Annotation) -> str:
    """An id that depends only on what the rule predicts, so it survives relearning."""
    digest = blake2b(f"{annotation.kind}\t{annotation.value}".encode(), digest_size=5)
    return f"BC{digest.hexdigest().upper()}"


@dataclass(frozen=True)
class Model:
    """Rules, with all that is needed to apply and explain them offline."""

    rules: tuple[Rule, ...]
    # Pathways from EC numbers, used only for input that has no signatures.
    ec_rules: tuple[Rule, ...] = ()
    # Taxon ids of the domains of life that it was learned from; empty means any organism.
    domains: tuple[str, ...] = ()
    # Calls that score lower are left out unless the user asks for them.
    min_score: float = 0.0
    # Readable names of the signatures, taxa and terms in the rules, by id.
    names: Mapping[str, str] = field(default_factory=dict)
    # For annotations with a hierarchy that their spelling does not show (keywords, GO): all ancestors.
    broader: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Every signature in the training data, to notice input from a very different InterPro release.
    seen_signatures: tuple[str, ...] = ()
    # By protein id: the annotations that a curator rejected for it, which it is never given.
    vetoed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Plain JSON: method, settings, training data and its credit, measured accuracy, notes.
    about: Mapping[str, Any] = field(default_factory=dict)
