"""Calls on test proteins, set against what curators gave those proteins."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from biocurate.mining.knowledge import Knowledge
from biocurate.mining.results import Confusion, MethodResult

_PAIR = ["protein", "annotation"]
_BANDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.85, 0.95, 0.98, 1.0)
_CURVE = (*(step / 100 for step in range(50, 96, 5)), 0.97, 0.99)


class Answers:
    """A call is right if the protein has that very label. One that stops short of it counts neither way.

    With a `reference` set, as in the paper, only its labels are marked, and a parent pathway is wrong.
    """

    def __init__(
        self, examples: pl.DataFrame, kind: str, knowledge: Knowledge, reference: Sequence[str] | None = None
    ) -> None:
        self.proteins = examples.height
        self._reference = reference
        stated, withheld = (
            examples.select(protein="id", annotation=name).explode("annotation").drop_nulls().unique()
            for name in ("labels", "withheld")
        )
        self._kind, self._knowledge = kind, knowledge
        self._annotated = stated["protein"].unique().implode()
        self._stated = stated["annotation"].unique().implode()
        self._unknown = pl.concat([withheld, self._above(withheld)])
        self._implied = self._above(stated)
        if knowledge.terms(kind):
            # Records list keywords and GO terms beside their parents, which calls never do.
            stated = stated.join(self._implied, on=_PAIR, how="anti")
        elif reference is not None:
            self._implied = stated.clear()
        if reference is not None:
            stated = stated.filter(pl.col("annotation").is_in(reference))
        self.truth = stated

    def mark(self, method: str, calls: pl.DataFrame, possible: pl.DataFrame, runs: int) -> MethodResult:
        """`possible` are the calls at any score, parents included. Both frames have a `run` column."""
        marked = self._marked(calls)
        counted = marked.filter(~pl.col("short"))
        by_run = np.array([self._confusion(counted.filter(run=run)) for run in range(runs)])
        tp, fp, fn, tn = by_run.mean(axis=0).tolist()
        precision, recall, specificity = _ratio(tp, tp + fp), _ratio(tp, tp + fn), _ratio(tn, tn + fp)
        annotated = counted.filter(pl.col("protein").is_in(self._annotated))
        displaced = self._above(possible).group_by("run", *_PAIR).agg(displaced=pl.col("score").max())
        possible = (
            self._marked(possible).filter(~pl.col("short")).join(displaced, on=["run", *_PAIR], how="left")
        )
        return MethodResult(
            method,
            precision=precision,
            precision_annotated=_ratio(annotated.filter("right").height, annotated.height),
            recall=recall,
            f1=_ratio(2 * tp, 2 * tp + fp + fn),
            auc=None if recall is None or specificity is None else round((recall + specificity) / 2, 6),
            mean_score=_ratio(float(counted["score"].sum()), counted.height),
            partial_right=(marked.height - counted.height) / runs,
            partial_wrong=counted.filter(~pl.col("annotation").is_in(self._stated)).height / runs,
            confusion=Confusion(tp, fp, fn, tn),
            deviation=Confusion(*np.abs(by_run - by_run.mean(axis=0)).max(axis=0).tolist()),
            annotations=self._by_annotation(counted, runs),
            calibration=_calibration(self._made(possible, 0.0)),
            curve=self._curve(possible, runs),
        )

    def _above(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """`pairs`, with each annotation replaced by each of its ancestors."""
        labels = pairs["annotation"].unique()
        above = [list(self._knowledge.ancestors(self._kind, label)) for label in labels]
        tree = (
            pl.DataFrame([labels, pl.Series("above", above, pl.List(pl.String))])
            .explode("above")
            .drop_nulls()
        )
        return pairs.join(tree, on="annotation").with_columns(annotation="above").drop("above").unique()

    def _marked(self, calls: pl.DataFrame) -> pl.DataFrame:
        if self._reference is not None:
            calls = calls.filter(pl.col("annotation").is_in(self._reference))
        return (
            calls.select("run", *_PAIR, "score")
            .join(self.truth.with_columns(right=True), on=_PAIR, how="left", maintain_order="left")
            .join(self._implied.with_columns(short=True), on=_PAIR, how="left", maintain_order="left")
            .join(
                self._unknown.unique().with_columns(unknown=True), on=_PAIR, how="left", maintain_order="left"
            )
            .fill_null(False)
            .filter(pl.col("right") | ~pl.col("unknown"))
            .with_columns(short=pl.col("short") & ~pl.col("right"))
        )

    def _confusion(self, counted: pl.DataFrame) -> tuple[int, int, int, int]:
        tp = int(counted["right"].sum())
        fp, fn = counted.height - tp, self.truth.height - tp
        labels = pl.concat([self.truth["annotation"], counted["annotation"]]).n_unique()
        return tp, fp, fn, self.proteins * labels - tp - fp - fn

    def _by_annotation(self, counted: pl.DataFrame, runs: int) -> pl.DataFrame:
        right, wrong, proteins = pl.col("right"), pl.col("wrong"), pl.col("proteins")
        calls = counted.group_by("annotation").agg(right.sum() / runs, wrong=(~right).sum() / runs)
        return (
            self.truth.group_by("annotation")
            .agg(proteins=pl.len())
            .join(calls, on="annotation", how="full", coalesce=True)
            .fill_null(0)
            .with_columns(precision=right / (right + wrong), recall=right / proteins)
            .fill_nan(None)
            .sort("proteins", "annotation", descending=[True, False])
        )

    def _made(self, possible: pl.DataFrame, least: float) -> pl.DataFrame:
        """The calls that `--min-score least` gives."""
        made = possible.filter(pl.col("score") >= least)
        return made if self._reference is not None else made.filter(pl.col("displaced").fill_null(-1) < least)

    def _curve(self, possible: pl.DataFrame, runs: int) -> pl.DataFrame:
        rows = []
        for least in _CURVE:
            if (made := self._made(possible, least)).height:
                right = made.filter("right").height
                rows.append((least, _ratio(right, made.height), _ratio(right / runs, self.truth.height)))
        schema = dict.fromkeys(("min_score", "precision", "recall"), pl.Float64)
        return pl.DataFrame(rows, schema=schema, orient="row")


def _calibration(calls: pl.DataFrame) -> pl.DataFrame:
    bands = pl.DataFrame({"low": _BANDS[:-1], "high": _BANDS[1:]})
    return (
        calls.sort("score")
        .join_asof(bands, left_on="score", right_on="low")
        .group_by("low", "high", maintain_order=True)
        .agg(calls=pl.len(), mean_score=pl.col("score").mean().round(6), precision=pl.col("right").mean())
    )


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 6) if whole else None
