"""A trace as Vega's data and marks."""

import json
from typing import Any

from penux_leaderboard.figures.labels import FONT_SIZE, LINE_HEIGHT
from penux_leaderboard.plots import GREY, INK, PALETTE, Axes, Axis, Dash, Trace
from penux_leaderboard.rendering import plain

Spec = dict[str, Any]
DASHES: dict[Dash, list[float]] = {
    "solid": [1, 0],
    "dash": [6, 3],
    "dot": [1.5, 2.5],
    "dashdot": [7, 2.5, 1.5, 2.5],
    "longdash": [13, 4],
    "dashdotdot": [5, 2, 1.5, 2, 1.5, 2],
}
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross")
# In grey the dash and the symbol tell series apart.
LOOKS = [
    {"colour": colour, "dash": dash, "symbol": symbol}
    for colour, dash, symbol in zip(PALETTE, DASHES.values(), SYMBOLS, strict=True)
]
LINE_WIDTH, POINT_SIZE, BAR_ROWS, CELL_REACH = 2, 9, 0.7, 0.48


def look(trace: Trace) -> Spec:
    return {"colour": trace.colour, "dash": DASHES[trace.dash], "symbol": trace.symbol}


def _value(column: str) -> str:
    """As JSON, a name is never read as an expression."""
    return f"datum[{json.dumps(column)}]"


def _place(column: str, side: str, axis: Axis) -> str:
    return _value(column) if axis.names is None else f"indexof({side}Names, {_value(column)})"


def _places(trace: Trace, axes: Axes) -> dict[str, str]:
    return {
        side: _place(column, side, axis)
        for side, column, axis in zip("xy", (trace.x, trace.y), axes, strict=True)
        if column
    }


def dataset(name: str, trace: Trace, axes: Axes) -> Spec:
    """The rows that it draws, each with its place."""
    tests = [f"{_value(key)} === {json.dumps(plain(value))}" for key, value in trace.where.items()]
    places = _places(trace, axes)
    for side, place in places.items():
        tests.append(f"isValid({place})" if getattr(axes, side).names is None else f"{place} >= 0")
    tests += [f"isValid({_value(end)})" for end in trace.y_span or () if trace.kind != "points"]
    if trace.shift:
        places["y"] += f" + {_value(trace.shift) if isinstance(trace.shift, str) else trace.shift}"
    if trace.split:
        places["level"] = f"indexof(pluck(levels, 'key'), {_value(trace.split)})"
        tests.append(f"{places['level']} {'===' if trace.first_only else '>='} 0")
    if trace.apart:
        places["apart"] = _value(trace.apart)
    steps = [{"type": "formula", "as": f"_{key}", "expr": expr} for key, expr in places.items()]
    own = {"source": "rows"} if trace.rows is None else {"values": trace.rows.to_dict("records")}
    return {
        "name": name,
        **own,
        "transform": [{"type": "filter", "expr": " && ".join(tests)}, *steps],
    }


def marks(name: str, trace: Trace, axes: Axes) -> list[Spec]:
    def style(key: str) -> Spec:
        if key == "colour" and trace.shade:
            shaded = _value(trace.shade.column)
            return {"signal": f"isValid({shaded}) ? scale('shade', {shaded}) : '{GREY}'"}
        if trace.split:
            return {"signal": f"looks[datum._level % {len(LOOKS)}].{key}"}
        return {"value": look(trace)[key]}

    def mark(kind: str, **encoding: Spec) -> Spec:
        return {"type": kind, "from": {"data": name}, "encode": {"update": encoding}}

    def ends(side: str, span: tuple[str, str] | None, reach: float = CELL_REACH) -> Spec:
        around = (f"datum._{side} - {reach}", f"datum._{side} + {reach}")
        low, high = map(_value, span) if span else around
        return {side: {"scale": side, "signal": low}, f"{side}2": {"scale": side, "signal": high}}

    x, y, colour = {"scale": "x", "field": "_x"}, {"scale": "y", "field": "_y"}, style("colour")
    tip = {"tooltip": {"signal": _tooltip(trace, axes)}}
    stroke = {"stroke": colour, "strokeDash": style("dash")}
    stroke["strokeWidth"] = {"value": trace.size or LINE_WIDTH}
    match trace.kind:
        case "line" if not trace.y:
            return [mark("rule", x=x, y={"value": 0}, y2={"signal": "height"}, **stroke)]
        case "line":
            bend = {"value": "step-after" if trace.steps else "linear"}
            drawn = _by_series(mark("line", x=x, y=y, interpolate=bend, **stroke), trace)
            if trace.rows is not None:
                return [drawn]
            unseen: Spec = {"fill": {"value": "transparent"}, "size": {"value": 150}}
            return [
                drawn,
                mark("symbol", x=x, y=y, **unseen, **tip) | {"role": "hover", "clip": True},
            ]
        case "band":
            pale = {"fill": colour, "fillOpacity": {"value": 0.16}}
            return [_by_series(mark("area", x=x, **ends("y", trace.y_span), **pale), trace)]
        case "bars":
            reach = (trace.size or BAR_ROWS) / 2
            start = {"scale": "x", "value": 0}
            return [mark("rect", x=start, x2=x, **ends("y", None, reach), fill=colour, **tip)]
        case "boxes":
            paint = {"stroke": {"value": INK}} if trace.hollow else {"fill": colour, **tip}
            return [mark("rect", **ends("x", trace.x_span), **ends("y", trace.y_span), **paint)]
        case "text":
            said = f"split(toString({_value(trace.text)}) || '', '\\n')"
            centred = {"align": {"value": "center"}, "baseline": {"value": "middle"}}
            letters: Spec = {"fontSize": {"value": trace.size or FONT_SIZE}, "fill": colour}
            letters["lineHeight"] = {"value": LINE_HEIGHT + 2}
            lift = {"signal": f"{-trace.rise} - (length({said}) - 1) * {LINE_HEIGHT / 2 + 1}"}
            written = mark("text", x=x, y=y, dy=lift, text={"signal": said}, **centred, **letters)
            return [written | {"interactive": False}]
    size = trace.size or POINT_SIZE
    whisker = {"stroke": colour, "strokeWidth": {"value": size / 6}}
    spans = (("x", trace.x_span, {"y": y}), ("y", trace.y_span, {"x": x}))
    whiskers = [
        mark("rule", **across, **ends(side, span), **whisker, opacity=_if_known(span))
        | {"clip": True}
        for side, span, across in spans
        if span
    ]
    paint = {"fill": {"value": "white"}, **whisker} if trace.hollow else {"fill": colour}
    shape = {"shape": style("symbol"), "size": {"value": size**2}}
    return [*whiskers, mark("symbol", x=x, y=y, **shape, **paint, **tip)]


def _if_known(span: tuple[str, str]) -> Spec:
    return {"signal": f"isValid({_value(span[0])}) && isValid({_value(span[1])}) ? 1 : 0"}


def _by_series(mark: Spec, trace: Trace) -> Spec:
    """Vega joins all of a mark's rows, so each line needs a group of its own."""
    keys = [f"_{key}" for key, column in (("level", trace.split), ("apart", trace.apart)) if column]
    if not keys:
        return mark | {"clip": True}
    facet = {"name": "series", "data": mark["from"]["data"], "groupby": keys}
    size = {"width": {"signal": "width"}, "height": {"signal": "height"}}
    # The first series is the reader's choice, so it lies on top.
    order = {"zindex": {"signal": "datum._level === 0 ? 1 : 0"}}
    return {
        "type": "group",
        "from": {"facet": facet},
        "encode": {"update": size | order},
        "marks": [mark | {"from": {"data": "series"}, "clip": True}],
    }


def _tooltip(trace: Trace, axes: Axes) -> str:
    parts = ["join(levels[datum._level].lines, ' ')"] * bool(trace.split)
    spans = trace.x_span, trace.y_span
    for side, column, span, axis in zip("xy", (trace.x, trace.y), spans, axes, strict=True):
        if axis.names is not None:
            parts.append(f"join({side}Named[round(datum._{side})].wide, ' ')")
        elif column:
            figures = (f"format({_value(each)}, '{axis.format or ',.3~r'}')" for each in span or ())
            within = " + ' to ' + ".join(figures)
            own = f"format({_value(column)}, '{axis.format or ',.3~r'}')"
            parts.append(f"{own} + ' (' + {within} + ')'" if within else own)
    if trace.shade:
        parts.append(f"format({_value(trace.shade.column)}, '.3~r')")
    return " + ' · ' + ".join(parts)
