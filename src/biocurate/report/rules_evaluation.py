"""The report of `biocurate rules evaluate`."""

from biocurate.files import PathLike
from biocurate.mining.results import Evaluation
from biocurate.report import charts
from biocurate.report.pages import write_page


def write_report(evaluation: Evaluation, path: PathLike) -> None:
    results = evaluation.results
    measures = {
        "precision": "precision",
        "precision_annotated": "precision on annotated proteins",
        "recall": "recall",
    }
    figures = {
        title: [None if (value := getattr(each, key)) is None else (value, None, None) for each in results]
        for key, title in measures.items()
    }
    # A method without scores is a single point.
    trade_offs = {
        each.method: each.curve.select("recall", "precision").drop_nulls().rows()
        or ([(each.recall or 0, each.precision)] if each.precision is not None else [])
        for each in results
    }
    lowest = min((precision for points in trade_offs.values() for _, precision in points), default=0)
    calibration = {
        each.method: each.calibration.select("mean_score", "precision").drop_nulls().rows()
        for each in results
    }
    write_page(
        "rules_evaluation.html",
        path,
        evaluation=evaluation,
        overview=charts.dots([each.method for each in results], figures, axis="Share"),
        trade_off=charts.lines(trade_offs, x="Recall", y="Precision", y_range=(min(lowest, 0.8), 1)),
        calibration=any(calibration.values())
        and charts.lines(calibration, x="Mean score", y="Share right", guide=("perfect", (0, 0), (1, 1))),
    )
