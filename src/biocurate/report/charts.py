"""SVG charts. Each carries its own legend, fonts and colours, so that it can be saved as a figure."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle

from markupsafe import Markup

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, SKY, GREY = "#0072b2", "#e69f00", "#56b4e9", "#8793a1"
PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", SKY, "#d55e00", "#000000")
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")
_INK, _GRID = "#1c2530", "#e3e7ec"
_LETTER = 6.4  # the mean width of a letter, in pixels
_LINE = 20

Point = tuple[float, float]
Interval = tuple[float, float | None, float | None]  # a value, and its low and high ends


def bars(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    *,
    axis: str,
    colours: Sequence[str] = PALETTE,
    width: int = 560,
) -> Markup:
    """A horizontal bar for each label, with the series stacked and the total beside it."""
    totals = [sum(values) for values in zip(*series.values(), strict=True)]
    left = _widest(labels) + 16
    legend, top = _legend(series if len(series) > 1 else (), colours, 8, width)
    scale = _Scale(0, max([*totals, 1]), left, max(width - 56, left + 200), whole=True)
    bottom = top + 30 * len(labels)
    marks = [legend, scale.horizontal_axis(top, bottom, axis)]
    for row, label in enumerate(labels):
        y, start = top + 30 * row + 5, 0.0
        for (name, values), colour in zip(series.items(), cycle(colours)):
            x, size = scale(start), scale(start + values[row]) - scale(start)
            tip = _tag("title", f"{label}, {name}: {values[row]:,.0f}")
            marks.append(_tag("rect", tip, x=x, y=y, width=size, height=20, fill=colour))
            if len(series) > 1 and size > _widest([number := f"{values[row]:,.0f}"]) + 6:
                marks.append(_text(number, x + size / 2, y + 14, "middle", fill=_ink_on(colour)))
            start += values[row]
        marks += [_text(label, left - 8, y + 14, "end"), _text(f"{start:,.0f}", scale(start) + 6, y + 14)]
    return _svg(marks, scale.end + 56, bottom + 44, axis)


def dots(labels: Sequence[str], series: Mapping[str, Sequence[Interval | None]], *, axis: str) -> Markup:
    """Shares from 0 to 1, a band for each label and a dot for each series, with intervals where given."""
    left, band = _widest(labels) + 16, 16 * len(series) + 14
    scale = _Scale(0, 1, left, max(500, left + 260))
    legend, top = _legend(series, PALETTE, 8, scale.end + 50)
    bottom = top + band * len(labels)
    marks = [legend, scale.horizontal_axis(top, bottom, axis)]
    for row, label in enumerate(labels):
        y = top + band * row
        marks += [_text(label, left - 8, y + band / 2 + 4, "end"), _line((left, y), (scale.end, y), _GRID)]
        for place, (values, colour) in enumerate(zip(series.values(), cycle(PALETTE))):
            if interval := values[row]:
                value, low, high = (interval[0] if each is None else each for each in interval)
                middle = y + 15 + 16 * place
                marks += [
                    _line((scale(low), middle), (scale(high), middle), colour, stroke_width=2),
                    _tag("circle", cx=scale(value), cy=middle, r=4.5, fill=colour),
                    _text(f"{value:.3f}", scale(max(value, high)) + 9, middle + 4, font_size=11),
                ]
    return _svg(marks, scale.end + 50, bottom + 44, axis)


def lines(
    series: Mapping[str, Sequence[Point]],
    *,
    x: str,
    y: str,
    x_range: Point = (0, 1),
    y_range: Point = (0, 1),
    guide: tuple[str, Point, Point] | None = None,
) -> Markup:
    """A line for each series, with dots where its points are few. `guide` is a named line to compare with."""
    # An empty series keeps its place in the palette, so that colours agree between figures.
    colours = {name: colour for name, colour in zip(series, cycle(PALETTE)) if series[name]}
    keys = colours | ({guide[0]: GREY} if guide else {})
    dashes = dict(zip(colours, cycle(_DASHES))) | ({guide[0]: "3 4"} if guide else {})
    legend, top = _legend(keys if len(keys) > 1 else (), list(keys.values()), 60, 520, dashes)
    across, up = _Scale(*x_range, 60, 500), _Scale(*y_range, top + 300, top)
    marks = [legend, across.horizontal_axis(top, top + 300, x), up.vertical_axis(60, 500, y)]
    if guide:
        start, end = ((across(a), up(b)) for a, b in guide[1:])
        marks.append(_line(start, end, GREY, stroke_dasharray=dashes[guide[0]]))
    for name, colour in colours.items():
        points = series[name]
        path = " ".join(f"{across(a):.1f},{up(b):.1f}" for a, b in points)
        style = {"fill": "none", "stroke": colour, "stroke_width": 2, "stroke_dasharray": dashes[name]}
        marks.append(_tag("polyline", _tag("title", name), points=path, **style))
        for a, b in points if len(points) <= 25 else ():
            tip = _tag("title", f"{name}: {a:.3g}, {b:.3g}")
            marks.append(_tag("circle", tip, cx=across(a), cy=up(b), r=3.5 if points[1:] else 6, fill=colour))
    return _svg(marks, 520, top + 344, f"{y} against {x}")


class _Scale:
    """Maps values, between round ends, to the pixels from `start` to `end`."""

    def __init__(self, low: float, high: float, start: float, end: float, whole: bool = False) -> None:
        rough = (high - low or 1) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = max(next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough * 0.999), whole)
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        self.ticks = [step * number for number in range(first, max(last, first + 1) + 1)]
        self.start, self.end = start, end

    def __call__(self, value: float) -> float:
        return self.start + (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]) * (
            self.end - self.start
        )

    def horizontal_axis(self, top: float, bottom: float, title: str) -> Markup:
        marks = [_text(title, (self.start + self.end) / 2, bottom + 36, "middle")]
        for tick in self.ticks:
            x = self(tick)
            marks += [_line((x, top), (x, bottom), _GRID), _text(f"{tick:,.10g}", x, bottom + 16, "middle")]
        return Markup().join([*marks, _line((self.start, bottom), (self.end, bottom), _INK)])

    def vertical_axis(self, left: float, right: float, title: str) -> Markup:
        marks = [_text(title, -(self.start + self.end) / 2, 16, "middle", transform="rotate(-90)")]
        for tick in self.ticks[1:]:
            marks.append(_line((left, self(tick)), (right, self(tick)), _GRID))
        marks += [_text(f"{tick:,.10g}", left - 6, self(tick) + 4, "end") for tick in self.ticks]
        return Markup().join([*marks, _line((left, self.start), (left, self.end), _INK)])


def _legend(
    names: Iterable[str],
    colours: Sequence[str],
    left: float,
    right: float,
    dashes: Mapping[str, str] | None = None,
) -> tuple[Markup, float]:
    """A legend wrapped between `left` and `right`, and where the plot below it may start."""
    marks, x, y = [], left, 6
    for name, colour in zip(names, cycle(colours)):
        size = _widest([name]) + 40
        if x > left and x + size > right:
            x, y = left, y + _LINE
        style = {"stroke_width": 2, "stroke_dasharray": dashes[name]} if dashes else {"stroke_width": 11}
        marks += [_line((x, y + 6), (x + 20, y + 6), colour, **style), _text(name, x + 25, y + 10)]
        x += size
    return Markup().join(marks), y + _LINE + 4 if marks else 10


def _widest(texts: Iterable[str]) -> float:
    return _LETTER * max(map(len, texts), default=0)


def _ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#000000" if 0.3 * red + 0.59 * green + 0.11 * blue > 130 else "#ffffff"


def _svg(marks: Iterable[Markup], width: float, height: float, title: str) -> Markup:
    return _tag(
        "svg",
        Markup().join(marks),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        role="img",
        aria_label=title,
        font_family="Arial, Helvetica, sans-serif",
        font_size=12,
        fill=_INK,
    )


def _text(text: str, x: float, y: float, anchor: str = "start", **style: object) -> Markup:
    return _tag("text", text, x=x, y=y, text_anchor=anchor, **style)


def _line(start: Point, end: Point, colour: str, **style: object) -> Markup:
    return _tag("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], stroke=colour, **style)


def _tag(name: str, content: str = "", /, **attributes: object) -> Markup:
    pairs = (
        Markup(' {}="{}"').format(
            key.replace("_", "-"), round(value, 1) if isinstance(value, float) else value
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, Markup().join(pairs), content)
