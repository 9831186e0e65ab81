"""Invented models and genomes. Entries from IPR900000 up do not exist."""

import polars as pl

from biocurate.rules import Annotation, Clause, Condition, Model, Rule

PATHWAY = "Toy metabolism; sugar biosynthesis"
ROUTE = f"{PATHWAY}; sugar from water"
BYPASS = f"{PATHWAY}; sugar from air"


def clause(*signatures, taxon=None, ec=None, score=0.95, support=20, shared=()):
    conditions = [Condition("signature", (each,)) for each in signatures]
    conditions += [Condition(field, (value,)) for field, value in (("taxon", taxon), ("ec", ec)) if value]
    return Clause(tuple(conditions), score, support, shared=shared)


def rules(clauses):
    return tuple(
        Rule(f"R{number}", tuple(own) if isinstance(own, list) else (own,), (Annotation("pathway", label),))
        for number, (label, own) in enumerate(clauses.items())
    )


def model(clauses, ec=None, **about):
    return Model(rules(clauses), rules(ec or {}), min_score=0.8, about=about)


def step(number, route=ROUTE, steps=3):
    return f"{route}: step {number}/{steps}"


def genome(*proteins, source="toy", column="interpro", **shared):
    """A protein for each text of blank-separated values, named p1, p2 and so on."""
    rows = [{"id": f"p{number}", column: text.split()} for number, text in enumerate(proteins, 1)]
    return pl.DataFrame([row | shared | {"source": source} for row in rows])


THREE_STEPS = {step(number): clause(f"IPR90000{number}") for number in (1, 2, 3)}
