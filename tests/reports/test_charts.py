from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from biocurate.report import charts


def elements(chart, tag):
    return ElementTree.fromstring(chart).findall(f".//{{*}}{tag}")


@given(st.lists(st.integers(0, 10**8), max_size=6))
def test_bars_are_in_proportion_and_inside_the_picture(values):
    chart = charts.bars([f"row {n}" for n in range(len(values))], {"count": values}, axis="Count")
    bars = [(float(bar.get("x")), float(bar.get("width"))) for bar in elements(chart, "rect")]
    longest = max((width for _, width in bars), default=0)
    assert len(bars) == len(values)
    for (x, width), value in zip(bars, values, strict=True):
        assert x + width <= float(ElementTree.fromstring(chart).get("width"))
        assert abs(width - longest * value / max(*values, 1)) < 0.2


def test_labels_stay_text():
    label = '<b a="1">&'
    for chart in (
        charts.bars([label], {label: [1], "other": [2]}, axis=label),
        charts.dots([label], {label: [(0.5, 0.4, None)], "other": [None]}, axis=label),
        charts.lines({label: [(0, 1), (1, 0)], "other": [(0.5, 0.5)]}, x=label, y=label),
    ):
        assert [each.text for each in elements(chart, "text")].count(label) == 3


def test_a_series_keeps_its_colour_when_another_is_empty():
    chart = charts.lines({"first": [], "second": [(0, 0), (1, 1)]}, x="x", y="y")
    assert [line.get("stroke") for line in elements(chart, "polyline")] == [charts.PALETTE[1]]
