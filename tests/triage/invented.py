"""Invented papers and proteins: the relevant ones use a topic's words among words that all records use."""

import random

import polars as pl

TOPIC = ["membrane", "channel", "uptake", "efflux", "symport", "permease", "K+", "2.A.1.1.1"]
FILLER = [f"{a}{b}ol" for a in "bcdfghklmnprst" for b in ("ax", "or", "il", "um", "et", "ov", "ib", "ud")]
HEADINGS = [f"Heading, {word}" for word in FILLER[:20]]


def text(chance, relevant, length, topical):
    words = chance.choices(FILLER, k=length) + chance.choices(TOPIC if relevant else FILLER, k=topical)
    return " ".join(chance.sample(words, len(words)))


def papers(prefix, relevant=0, other=0):
    """The ids of the relevant papers end in "+"."""
    chance = random.Random(prefix)
    return pl.DataFrame(
        {
            "id": f"{prefix}{number}{'+' * is_relevant}",
            "title": text(chance, is_relevant, 5, 2),
            "abstract": text(chance, is_relevant, 30, 5),
            "mesh": [
                *chance.sample(HEADINGS, 3),
                "Ion Transport" if is_relevant else chance.choice(HEADINGS),
            ],
            "journal": chance.choice(["The Journal of Invented Results", "Made-up Letters"]),
        }
        for number, is_relevant in enumerate([True] * relevant + [False] * other)
    )


def proteins(prefix, relevant=0, other=0):
    chance = random.Random(prefix)
    return pl.DataFrame(
        {
            "id": f"{prefix}{number}{'+' * is_relevant}",
            "name": text(chance, is_relevant, 2, 1),
            "function": text(chance, is_relevant, 8, 3),
            "interpro": [f"IPR{chance.choice((1, 3, 6)) if is_relevant else chance.randrange(10, 40):06}"],
        }
        for number, is_relevant in enumerate([True] * relevant + [False] * other)
    )


def found_first(ranked):
    """The share of the relevant records that come before as many others."""
    relevant = ranked["id"].str.ends_with("+")
    return relevant.head(relevant.sum()).mean()
