"""A native chart, whose data can be edited in PowerPoint."""

from __future__ import annotations

from math import ceil, floor, log10
from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.util import Pt

from ....journal.metrics import Metric, Quantity
from ..layout.shapes import Line, Plot
from ..layout.stage import Stage
from ..slides import Span
from .markup import elements, solid, write

_TYPES = {
    "columns": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "bars": XL_CHART_TYPE.BAR_CLUSTERED,
    "dots": XL_CHART_TYPE.LINE_MARKERS,
    "line": XL_CHART_TYPE.LINE_MARKERS,
}
_LABEL_POSITIONS = {  # By whether there are bars, and whether there are error bars to keep clear of.
    (True, False): XL_LABEL_POSITION.OUTSIDE_END,
    (True, True): XL_LABEL_POSITION.INSIDE_BASE,
    (False, False): XL_LABEL_POSITION.ABOVE,
    (False, True): XL_LABEL_POSITION.RIGHT,
}
_ALMOST_LEVEL = "600"  # A hundredth of a degree. At 0 LibreOffice breaks crowded labels instead of skipping some.
_SERIES_COLOURS = ("accent", "compare", "warn", "strong", "pass", "fail")  # From the last series back.
_SCALES = {"k": ",", "K": ",", "M": ",,", "B": ",,,"}  # In a format, each comma divides by a thousand.
_MOST_TICKS, _MOST_DESCRIBED, _LONGEST_UNIT = 6, 24, 5


def describe_chart(plot: Plot) -> str:
    return "; ".join(
        " ".join(filter(None, [name, category, value.value]))
        for name, values in plot.series
        for category, value in zip(plot.categories[:_MOST_DESCRIBED], values, strict=False)
    )


def add_chart(slide: Any, plot: Plot, stage: Stage) -> Any:
    values = [reading.steps[0] for _, series in plot.series for reading in series]
    has_bars = plot.style in ("columns", "bars")
    unit = values[0].suffix
    aside = unit.strip() if len(unit) > _LONGEST_UNIT else ""  # It goes in the title, not in every label.
    data: Any = CategoryChartData(_number_format(values, "" if aside else unit))  # type: ignore[no-untyped-call]
    data.categories = list(map(_as_text, plot.categories))
    for name, series in plot.series:
        data.add_series(_as_text(name), [reading.steps[0].number for reading in series])
    shape = slide.shapes.add_chart(_TYPES[plot.style], *map(Pt, plot.box), data)
    chart = shape.chart
    _set_font(chart.font, plot.size, "ink", stage)
    chart.has_legend = len(plot.series) > 1
    title = " · ".join(filter(None, ["" if chart.has_legend else plot.series[0][0], aside]))
    chart.has_title = bool(title)
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    if chart.has_title:
        _set_title(chart.chart_title, title, stage.points(18), stage)
    _style_axes(chart, plot, has_bars and min(value.number for value in values) >= 0, stage)
    chart.plots[0].vary_by_categories = False
    if has_bars:
        chart.plots[0].gap_width, chart.plots[0].overlap = 55, -8
    for place, (series, (_, readings)) in enumerate(reversed(list(zip(chart.series, plot.series, strict=True)))):
        colour = _SERIES_COLOURS[place % len(_SERIES_COLOURS)]
        (_style_bars if has_bars else _style_line)(series, plot, colour, stage)
        has_errors = _add_error_bars(series, readings, stage)
        if plot.labelled:
            labels = series.data_labels
            labels.show_value, labels.number_format = True, data.number_format
            labels.position = _LABEL_POSITIONS[has_bars, has_errors]
            ink = "on_accent" if has_bars and has_errors else "strong"
            _set_font(labels.font, stage.points(24) if len(values) <= 3 else plot.size, ink, stage)
            labels.font.bold = True
            labels._element.xpath("c:txPr/a:bodyPr")[0].set("wrap", "none")  # LibreOffice would break $1,500,000.
    return shape


def _ends(reading: Metric) -> tuple[float, float]:
    value, sd = reading.steps[0].number, reading.sd or 0
    return reading.interval or (value - sd, value + sd)


def _scale(plot: Plot) -> tuple[float, float, float]:
    """Round ends and a step that hold every error bar. LibreOffice would scale to the values alone."""
    ends = [end for _, readings in plot.series for reading in readings for end in _ends(reading)]
    least = (max(ends) - min(ends)) / _MOST_TICKS or 1
    step = next(one for factor in (1, 2, 5, 10) if (one := factor * 10 ** floor(log10(least))) >= least)
    return round(floor(min(ends) / step) * step, 12), round(ceil(max(ends) / step) * step, 12), step


def _add_error_bars(series: Any, readings: list[Metric], stage: Stage) -> bool:
    """python-pptx has no interface for them. False if no reading has a spread."""
    reaches = [(_ends(one)[1] - one.steps[0].number, one.steps[0].number - _ends(one)[0]) for one in readings]
    if not any(map(any, reaches)):
        return False
    sides = ""
    for side, lengths in zip(("plus", "minus"), zip(*reaches, strict=True), strict=True):
        points = "".join(f'<c:pt idx="{place}"><c:v>{length:.12g}</c:v></c:pt>' for place, length in enumerate(lengths))
        sides += f'<c:{side}><c:numLit><c:ptCount val="{len(lengths)}"/>{points}</c:numLit></c:{side}>'
    kind = '<c:errDir val="y"/><c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>'
    line = f'<c:spPr><a:ln w="{Pt(2)}">{solid("strong", stage)}</a:ln></c:spPr>'
    series._element.find("{*}cat").addprevious(*elements(f"<c:errBars>{kind}{sides}{line}</c:errBars>"))
    return True


def _style_axes(chart: Any, plot: Plot, from_zero: bool, stage: Stage) -> None:
    across, up = chart.category_axis, chart.value_axis
    across.major_tick_mark = up.major_tick_mark = XL_TICK_MARK.NONE
    across.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    across.reverse_order = plot.style == "bars"
    _paint(across.format.line._get_or_add_ln(), "compare", stage)
    if plot.across and plot.style != "bars":
        _set_title(across.axis_title, plot.across, stage.points(14), stage)
    has_spread = any(one.sd or one.interval for _, readings in plot.series for one in readings)
    up.visible = up.has_major_gridlines = has_spread or not plot.labelled  # The ends of error bars have no labels.
    if from_zero:
        up.minimum_scale = 0
    elif has_spread:
        up.minimum_scale, up.maximum_scale, up.major_unit = _scale(plot)
    if up.visible:
        up.format.line.fill.background()
        _paint(up.major_gridlines.format.line._get_or_add_ln(), "rule", stage)
    if not plot.labelled:
        _set_font(across.tick_labels.font, plot.size, "ink", stage)
        across._element.xpath("c:txPr/a:bodyPr")[0].set("rot", _ALMOST_LEVEL)
        [last] = across._element.xpath("c:noMultiLvlLbl")
        last.addprevious(*elements(f'<c:tickLblSkip val="{-(-len(plot.categories) // _MOST_TICKS)}"/>'))


def _style_bars(series: Any, plot: Plot, colour: str, stage: Stage) -> None:
    series.invert_if_negative = False
    _paint(series._element.get_or_add_spPr(), colour, stage)
    others = set(range(len(plot.categories))) - set(plot.stressed) if plot.stressed and len(plot.series) == 1 else ()
    for place in sorted(others):
        point = series.points[place].format._element
        point.find("{*}idx").addnext(*elements('<c:invertIfNegative val="0"/>'))
        _paint(point.get_or_add_spPr(), "compare", stage)


def _style_line(series: Any, plot: Plot, colour: str, stage: Stage) -> None:
    series.smooth, series.format.line.width = False, Pt(3)
    if plot.style == "dots":
        series.format.line.fill.background()
    else:
        _paint(series.format.line._get_or_add_ln(), colour, stage)
    series.marker.style = XL_MARKER_STYLE.CIRCLE if plot.labelled else XL_MARKER_STYLE.NONE
    if plot.labelled:
        series.marker.size = 14 if plot.style == "dots" else 10
        is_one_of_many = plot.style == "dots" and plot.stressed and len(plot.series) == 1
        _paint(series.marker.format._element.get_or_add_spPr(), "compare" if is_one_of_many else colour, stage)
        for marker in (series.points[place].marker for place in plot.stressed if is_one_of_many):
            marker.style, marker.size = XL_MARKER_STYLE.CIRCLE, 18
            _paint(marker.format._element.get_or_add_spPr(), colour, stage)


def _set_title(title: Any, words: str, size: float, stage: Stage) -> None:
    write(title.text_frame._txBody, [Line((Span(words),), size, "muted", align="ctr")], stage)


def _set_font(font: Any, size: float, colour: str, stage: Stage) -> None:
    font.size = Pt(size)
    _paint(font._element, colour, stage)


def _paint(properties: Any, colour: str, stage: Stage) -> None:
    properties.insert(0, *elements(solid(colour, stage)))


def _number_format(values: list[Quantity], unit: str) -> str:
    """Labels stay tied to the data, and still read as the numbers were recorded."""
    prefix, suffix = (f'"{words}"' if words else "" for words in (values[0].prefix, unit.replace('"', "″")))
    suffix = suffix.replace("&", "＆").replace("<", "＜")  # python-pptx does not escape a format.
    return prefix + _digits_format(values) + suffix


def _digits_format(values: list[Quantity]) -> str:
    """A multiplier is shown only if all have the same one. Otherwise each number is written out."""
    if any(value.digits.strip("+-0123456789.,_") for value in values):  # It has an exponent.
        return "General"
    places = {len(value.digits.partition(".")[2]) for value in values}
    fraction, multipliers = ("." + "0" * max(places)).rstrip("."), {value.multiplier for value in values}
    if multipliers == {""}:
        whole = "#,##0" if any("," in value.digits for value in values) else "0"
        return "General" if len(places) > 1 else whole + fraction
    if len(multipliers) == 1 and (shared := values[0].multiplier) in _SCALES:
        return f'0{fraction}{_SCALES[shared]}"{shared}"'
    return "#,##0" if all(value.number % 1 == 0 for value in values) else "General"


def _as_text(words: str) -> str:
    """In the chart's workbook, these would start a formula."""
    return f" {words}" if words.startswith(("=", "{=")) or not words else words
