"""The report of `biocurate rules evaluate`."""

from biocurate.files import PathLike
from biocurate.mining.results import Evaluation
from biocurate.report import charts
from biocurate.report.pages import write_page

_MEASURES = {"precision": "precision", "precision_annotated": "on annotated proteins", "recall": "recall"}


def write_report(evaluation: Evaluation, path: PathLike) -> None:
    results = evaluation.results
    figures: dict[str, list[charts.Interval | None]] = {
        each.method: [
            None if (value := getattr(each, key)) is None else (value, None, None) for key in _MEASURES
        ]
        for each in results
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
    low = min((value for points in calibration.values() for point in points for value in point), default=0)
    span = (min(low, 0.5), 1)
    write_page(
        "rules_evaluation.html",
        path,
        evaluation=evaluation,
        overview=charts.dots(list(_MEASURES.values()), figures, axis="Share"),
        trade_off=charts.lines(trade_offs, x="Recall", y="Precision", y_range=(min(lowest, 0.8), 1)),
        calibration=any(calibration.values())
        and charts.lines(
            calibration,
            x="Mean score",
            y="Share right",
            x_range=span,
            y_range=span,
            guide=("perfect", (span[0], span[0]), (1, 1)),
        ),
    )
