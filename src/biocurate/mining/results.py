"""What a rule learner found, and what an evaluation of learners found."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import polars as pl

from biocurate.rules import Clause

FORMAT_VERSION = 1


class Mined(NamedTuple):
    clauses: dict[str, list[Clause]]  # by label
    threshold: float
    found: dict[str, int]  # each label's proteins that were called while their genus was held out
    held_out: dict[str, Any]  # what was held out; the number, precision and recall of all such calls


@dataclass(frozen=True)
class Confusion:
    """Protein-and-annotation pairs by outcome."""

    tp: float
    fp: float
    fn: float
    tn: float


@dataclass(frozen=True)
class MethodResult:
    """One method's figures. A ratio with nothing to count is None."""

    method: str
    precision: float | None  # over all tested proteins, so a missing comment counts as an error
    precision_annotated: float | None  # over the proteins that have an annotation of this kind
    recall: float | None
    f1: float | None
    auc: float | None  # of yes-or-no calls: the mean of sensitivity and specificity
    mean_score: float | None  # of the calls that count in `precision`
    partial_right: float  # calls that stop short of a true annotation: they count neither way
    partial_wrong: float  # wrong calls of a level that training has only as a parent; also in `confusion.fp`
    confusion: Confusion  # summed over folds, averaged over runs
    deviation: Confusion  # the furthest that a run lies from that average
    annotations: pl.DataFrame  # annotation, proteins, right, wrong, precision, recall
    calibration: pl.DataFrame  # low, high, calls, mean_score, precision: all scored calls, by score
    curve: pl.DataFrame  # min_score, precision, recall


@dataclass(frozen=True)
class Evaluation:
    """Methods side by side, on the same folds."""

    protocol: str  # genus or paper
    target: str  # pathway, ec, keyword or go
    inputs: tuple[str, ...]
    proteins: int
    labels: int  # protein-and-annotation pairs to be found
    annotations: int  # distinct annotations among them
    methods: tuple[MethodResult, ...]
    from_ec: MethodResult | None = None  # the default learner's EC-to-pathway rules, shown only EC numbers

    @property
    def results(self) -> tuple[MethodResult, ...]:
        return (*self.methods, self.from_ec) if self.from_ec else self.methods

    def summary(self) -> pl.DataFrame:
        """One row of headline figures for each method."""
        rows = [_figures(result) | vars(result.confusion) for result in self.results]
        if self.protocol == "paper":
            for row, result in zip(rows, self.results, strict=True):
                row |= {f"{name}_deviation": value for name, value in vars(result.deviation).items()}
        return pl.DataFrame(rows)

    def by_annotation(self) -> pl.DataFrame:
        """One row for each method and annotation."""
        return pl.concat(
            each.annotations.select(pl.lit(each.method).alias("method"), pl.all()) for each in self.results
        )

    def to_dict(self) -> dict[str, Any]:
        """Plain data, with the first method's headline figures repeated at the top."""
        return {"format_version": FORMAT_VERSION, **_figures(self.methods[0]), **_plain(self)}


def _figures(result: MethodResult) -> dict[str, Any]:
    return {
        name: value for name, value in vars(result).items() if isinstance(value, str | float | int | None)
    }


def _plain(value: Any) -> Any:
    if isinstance(value, pl.DataFrame):
        return value.to_dicts()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Evaluation | MethodResult | Confusion):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return value
