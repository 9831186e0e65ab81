"""The report of `biocurate rules compare`: Figures 1 to 4 of the ARBA paper, and the conflicts."""

from biocurate.annotation.comparison import COVERAGE, RELATIONS, Comparison
from biocurate.files import PathLike
from biocurate.report import charts
from biocurate.report.pages import write_page

_MOST_CONFLICTS = 5000


def write_report(comparison: Comparison, path: PathLike) -> None:
    coverage, calls, systems = comparison.coverage, comparison.calls, comparison.systems
    names, outcomes = systems["system"].to_list(), ("new", *RELATIONS)
    write_page(
        "comparison.html",
        path,
        comparison=comparison,
        conflicts=comparison.conflicts.head(_MOST_CONFLICTS).to_dicts(),
        coverage=charts.bars(
            list(map(_words, COVERAGE)), {"entries": [coverage[key] for key in COVERAGE]}, axis="Entries"
        ),
        coverage_by_system=charts.bars(
            ["this model", *names], {"entries": [coverage["covered"], *systems["entries"]]}, axis="Entries"
        ),
        calls=charts.bars(
            list(map(_words, outcomes)), {"calls": [calls[key] for key in outcomes]}, axis="Calls"
        ),
        calls_by_system=charts.bars(
            names,
            {_words(key): systems[key].to_list() for key in RELATIONS},
            axis="Calls",
            colours=[charts.BLUE, charts.SKY, charts.GREY, charts.ORANGE],
        ),
    )


def _words(key: str) -> str:
    return key.replace("_", " ")
