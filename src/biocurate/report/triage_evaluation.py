"""The reports of `biocurate triage evaluate` and `triage simulate`."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from markupsafe import Markup

from biocurate.files import PathLike
from biocurate.report import charts
from biocurate.report.pages import write_page
from biocurate.triage.evaluation import TriageEvaluation
from biocurate.triage.simulation import Simulation

_MEASURES = {
    "recall": "recall",
    "precision": "precision",
    "f1": "F1",
    "average_precision": "average precision",
    "interesting": "interesting",
}


def write_report(evaluation: TriageEvaluation, path: PathLike) -> None:
    table, curves = evaluation.table, evaluation.curves
    rows: list[dict[str, Any]] = [row | {"name": _name(row)} for row in table.iter_rows(named=True)]
    measures = {key: title for key, title in _MEASURES.items() if table[key].is_not_null().any()}
    estimates: dict[str, list[charts.Interval | None]] = {
        row["name"]: [
            None if row[key] is None else (row[key], row[f"{key}_low"], row[f"{key}_high"])
            for key in measures
        ]
        for row in rows
    }
    judged = not curves.is_empty()
    write_page(
        "triage_evaluation.html",
        path,
        rows=rows,
        measures=measures,
        about=evaluation.about,
        overview=charts.dots(list(measures.values()), estimates, axis="Estimate and 95% interval"),
        precision_recall=judged
        and charts.lines(_by_method(curves, "recall", "precision"), x="Recall", y="Precision"),
        recall_curve=judged and _recall_curve(curves, max(table["pool"])),
    )


def write_simulation_report(simulation: Simulation, path: PathLike) -> None:
    rows = simulation.table.to_dicts()
    curve = _recall_curve(simulation.curves, rows[0]["candidates"])
    write_page("triage_simulation.html", path, rows=rows, recall_curve=curve)


def _name(row: Mapping[str, object]) -> str:
    section = "" if row["section"] == "all" else f", {row['section']}"
    return f"{row['method']}{section}" + (f", round {row['round']}" if row["round"] else "")


def _by_method(curves: pl.DataFrame, x: str, y: str) -> dict[str, list[charts.Point]]:
    return {part["method"][0]: part.select(x, y).rows() for part in curves.partition_by("method")}


def _recall_curve(curves: pl.DataFrame, candidates: int) -> Markup:
    return charts.lines(
        {method: [(0, 0), *points] for method, points in _by_method(curves, "reviewed", "recall").items()},
        x="Items read",
        y="Share of the relevant items found",
        x_range=(0, candidates),
        guide=("random order", (0, 0), (candidates, 1)),
    )
