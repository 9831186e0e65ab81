"""What each method reads of a record. A column that is not named here can never be the signal."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from biocurate.errors import DataError, UsageError
from biocurate.formats.reading import table_of
from biocurate.tables import PAPERS

METHODS = ("default", "document", "record", "asreview")

Kind = Literal["papers", "proteins", "word counts"]
Weighting = Literal["soft", "paper", "sublinear", "raw"]


@dataclass(frozen=True)
class Space:
    """Terms that have one weight, in whichever of these fields they occur."""

    loudness: Mapping[str, float]  # by field: the length of its vector
    lengths: tuple[int, ...] = (1,)  # single terms, pairs of neighbours, or both
    telling: bool = True  # without stop words, numbers and punctuation


@dataclass(frozen=True)
class Recipe:
    fields: Mapping[str, tuple[str, ...]]  # the columns of each part that a record may have or lack
    subject: tuple[Space, ...]  # the terms that also serve as reasons and measure likeness
    manner: tuple[Space, ...] = ()
    weighting: Weighting = "soft"
    plain: bool = False
    # Fields whose absence must not lower a score, each with the share of records that lack it by nature.
    optional: Mapping[str, float] = field(default_factory=dict)
    topics: int = 0

    @property
    def spaces(self) -> tuple[Space, ...]:
        return self.subject + self.manner

    @property
    def columns(self) -> list[str]:
        return [column for columns in self.fields.values() for column in columns]


_PROTEIN_TEXT = {"name": 0.45, "function": 0.35, "location": 0.12, "family": 0.25}
_DEFAULT: dict[Kind, Recipe] = {
    "papers": Recipe(
        {
            "title": ("title",),
            "abstract": ("abstract",),
            "indexing": ("mesh", "chemicals"),
            "keywords": ("keywords",),
            "types": ("publication_types",),
            "journal": ("journal",),
        },
        subject=(Space({"title": 0.12, "abstract": 0.45}), Space({"indexing": 0.35, "keywords": 0.15})),
        manner=(
            Space({"title": 0.12, "abstract": 0.7}, (2,), telling=False),
            Space({"title": 0.35}, (1, 2), telling=False),
            Space({"types": 0.17, "journal": 0.12}),
        ),
        optional={"abstract": 0.2, "indexing": 0},
        topics=40,
    ),
    # Organism, references and other comments are left out: they tell where a record is from.
    "proteins": Recipe(
        {name: (name,) for name in (*_PROTEIN_TEXT, "keywords", "go", "interpro")},
        (
            Space(_PROTEIN_TEXT),
            Space({"keywords": 0.3, "go": 0.25}),
            Space({"interpro": 0.45}),
        ),
        optional={"keywords": 0.2, "go": 0.2, "interpro": 0.2},
    ),
    "word counts": Recipe({"all": ("word_counts",)}, (Space({"all": 1}),), topics=40),
}

_WHOLE_RECORD: dict[Kind, tuple[str, ...]] = {
    "papers": ("title", "abstract", "mesh", "chemicals"),
    "proteins": (*_PROTEIN_TEXT, "other_text", "organism", "genes", "keywords", "go"),
    "word counts": ("word_counts",),
}


def recipe_for(method: str, kind: Kind) -> Recipe:
    if method not in METHODS:
        raise UsageError(f"{method!r} is not a method that learns; choose one of {', '.join(METHODS)}")
    if method == "default":
        return _DEFAULT[kind]
    columns = _WHOLE_RECORD[kind]
    if method == "asreview":
        fields = {"all": ("title", "abstract") if kind == "papers" else columns}
        return Recipe(fields, (Space({"all": 1}, (1, 2), telling=False),), weighting="sublinear", plain=True)
    weighting: Weighting = "paper" if method == "document" else "raw"
    return Recipe({"all": columns}, (Space({"all": 1}),), weighting=weighting)


def kind_of(records: pl.DataFrame) -> Kind:
    if table_of(records) is PAPERS:
        return "papers"
    if "word_counts" not in records.columns or not (counted := records["word_counts"] != "").any():
        return "proteins"
    if "name" in records.columns and (~counted & (records["name"] != "")).any():
        raise DataError(
            "SVMlight lines and protein records have no terms in common; give only one of the two"
        )
    return "word counts"
