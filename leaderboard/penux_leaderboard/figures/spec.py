"""A figure as a Vega specification, less its rows.

Whoever draws it adds the dataset `rows`, and may set these signals:
- `span`, the whole width in pixels;
- `levels` and `yNamed`, to fewer of their items, if fewer pipelines are on show;
- `chosen`, the named row to stress.
"""

from collections.abc import Iterator

import numpy as np

from penux_leaderboard.blocks import Figure
from penux_leaderboard.figures.labels import FONT_SIZE, LINE_HEIGHT, lines, width_of
from penux_leaderboard.figures.marks import LOOKS, Spec, dataset, look, marks
from penux_leaderboard.plots import INK, Axes, Axis, Shade, Trace
from penux_leaderboard.rendering import plain

COLUMN_SPAN = 360
"""The width of a phone, and of a journal's column when letters are 8 points high."""
NARROW_SPAN = 600
NAME_WIDTHS = {"x": {"narrow": 70, "wide": 70}, "y": {"narrow": 170, "wide": 290}}
LEGEND_WIDTH, TITLE_WIDTH = 310, 280
NUMBERS_WIDTH, RIGHT_MARGIN, FOOT_HEIGHT, MANY_ROWS = 58, 14, 50, 24
LOG_TICKS = [unit * 10.0**power for power in range(-6, 7) for unit in (1, 3)]
STROKE, SWATCH_SIZE, STROKE_ROOM = "M-3.5,0H3.5", 64, 10
_FONT, _RULE = "Arial, Helvetica, sans-serif", "#8793A0"
_LABELS = {"labelFont": _FONT, "labelFontSize": FONT_SIZE, "labelColor": INK, "labelLimit": 0}
_LABELS |= {"titleFont": _FONT, "titleFontSize": FONT_SIZE, "titleColor": INK}
_LABELS |= {"titleFontWeight": "normal", "titleLimit": 0}
CONFIG = {
    "axis": _LABELS
    | {"domainColor": _RULE, "tickColor": _RULE, "gridColor": "#E6EBF0", "tickSize": 4}
    | {"titlePadding": 8, "labelLineHeight": LINE_HEIGHT},
    "legend": _LABELS,
    "text": {"font": _FONT},
    "title": {"font": _FONT, "subtitleFont": _FONT, "anchor": "start", "offset": 14},
}


def specification(figure: Figure) -> Spec:
    _check(figure)
    axes, traces = figure.layout, figure.traces
    drawn = {f"trace{place}": trace for place, trace in enumerate(traces)}
    shade = next((trace.shade for trace in traces if trace.shade), None)
    scales = [_scale(side, axis, figure) for side, axis in zip("xy", axes, strict=True)]
    keys = {"name": "key", "type": "ordinal", "domain": {"signal": "sequence(entries)"}}
    spec = {
        "config": CONFIG,
        "background": "white",
        "padding": 2,
        "signals": [*_size(figure), *_series(figure)],
        "data": [dataset(name, trace, axes) for name, trace in drawn.items()],
        "scales": [*scales, keys | {"range": ["circle"]}, *_shade_scale(shade)],
        "axes": list(_axes(axes)),
        "marks": [mark for name, trace in drawn.items() for mark in marks(name, trace, axes)],
        "legends": list(_legends(figure, shade)),
    }
    return plain(spec)


def _check(figure: Figure) -> None:
    """The browser would draw an empty figure and say nothing."""
    if not isinstance(figure.layout, Axes) or not all(isinstance(t, Trace) for t in figure.traces):
        raise TypeError("a Figure's traces and layout are made with penux_leaderboard.plots")
    for trace in figure.traces:
        named = [trace.x, trace.y, trace.split, trace.apart, trace.text, *trace.where]
        named += [*(trace.x_span or ()), *(trace.y_span or ())]
        columns = figure.data.columns if trace.rows is None else trace.rows.columns
        if lacking := set(named) - {"", *map(str, columns)}:
            raise ValueError(f"the data of {figure.title} have no column {min(lacking)}")


def _rows_of(trace: Trace, figure: Figure) -> np.ndarray:
    kept = np.ones(len(figure.data), bool)
    for column, value in trace.where.items():
        kept &= figure.data[column].to_numpy() == value
    return kept


def _is_listed(trace: Trace, figure: Figure) -> bool:
    has_rows = trace.rows is not None or _rows_of(trace, figure).any()
    return bool((trace.split or trace.name) and has_rows)


def _signals(**values: object) -> list[Spec]:
    return [{"name": name, "value": value} for name, value in values.items()]


def _derived(**expressions: str) -> list[Spec]:
    return [{"name": name, "update": expression} for name, expression in expressions.items()]


def _named(side: str, axis: Axis) -> list[Spec]:
    named = []
    for name in axis.names or ():
        broken = {
            fit: lines(axis.labels.get(name, name), n) for fit, n in NAME_WIDTHS[side].items()
        }
        widths = {f"{fit}Width": width_of(own) for fit, own in broken.items()}
        named.append({"key": name, **broken, **widths})
    return [
        *_signals(**{f"{side}Named": named}),
        *_derived(**{f"{side}Names": f"pluck({side}Named, 'key')"}),
    ]


def _size(figure: Figure) -> Iterator[Spec]:
    x, y = figure.layout
    yield from _signals(span=COLUMN_SPAN, chosen=None)
    yield from _derived(fit=f"span < {NARROW_SPAN} ? 'narrow' : 'wide'")
    yield from (*_named("x", x), *_named("y", y))
    if y.names is None:
        left = "0" if y.hidden else str(NUMBERS_WIDTH)
        height = str(figure.height) if y.hidden else f"min({figure.height}, width)"
    else:
        left = "10 + (extent(pluck(yNamed, fit + 'Width'))[1] || 0)"
        most_lines = "extent(pluck(pluck(yNamed, fit), 'length'))[1] || 1"
        height = f"length(yNamed) * max({y.step}, 4 + {LINE_HEIGHT} * ({most_lines}))"
    right = 4 if x.hidden else RIGHT_MARGIN
    yield from _derived(left=left, width=f"span - left - {right}", height=height)


def _entry(label: object) -> Spec:
    broken = lines(label, LEGEND_WIDTH)
    return {"lines": broken, "width": width_of(broken)}


def _swatch(trace: Trace) -> Spec:
    """How a trace's entry in the legend differs from its look."""
    shape = {"line": STROKE, "points": None}.get(trace.kind, "square")
    return {"shape": shape, "hollow": trace.hollow}


def _series(figure: Figure) -> list[Spec]:
    """The legend lists the levels of the traces that are split, then the named traces."""
    split = [trace for trace in figure.traces if trace.split]
    labels = {key: text for trace in split for key, text in trace.labels.items()}
    keys = (figure.data[trace.split][_rows_of(trace, figure)].unique() for trace in split)
    levels = [
        {"key": key, **_entry(labels.get(key, key))}
        for key in dict.fromkeys(key for own in keys for key in own)
    ]
    named = [
        _entry(trace.name) | look(trace) | _swatch(trace)
        for trace in figure.traces
        if trace.name and _is_listed(trace, figure)
    ]
    swatch = next((_swatch(trace) for trace in split if trace.kind != "band"), {})
    widest = ", ".join(f"extent(pluck({each}, 'width'))[1] || 0" for each in ("levels", "named"))
    return [
        *_signals(levels=levels, named=named, looks=[each | swatch for each in LOOKS]),
        *_derived(entries="length(levels) + length(named)", widest=f"max({widest})"),
    ]


def _extent(side: str, axis: Axis, figure: Figure) -> list[float]:
    """All that is drawn, with a margin. A guide across the figure does not stretch it."""
    found = [np.zeros(int(axis.zero))]
    for trace in figure.traces:
        if trace.rows is not None:
            found += [trace.rows[trace.x].to_numpy(float)] * (side == "x" and not trace.y)
            continue
        found += [np.zeros(1)] * (side == "x" and trace.kind == "bars")
        for column in (getattr(trace, side), *(getattr(trace, f"{side}_span") or ())):
            found.append(
                figure.data[column].to_numpy(float, na_value=np.nan)[_rows_of(trace, figure)]
            )
    values = np.concatenate(found)
    values = np.log(values[values > 0]) if axis.log else values
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    margin = 0.05 * (high - low or abs(high) or 1)
    starts_at_zero = low == 0 and (axis.zero or any(t.kind == "bars" for t in figure.traces))
    ends = [low - margin * (not starts_at_zero), high + margin]
    return list(np.exp(ends) if axis.log else ends)


def _scale(side: str, axis: Axis, figure: Figure) -> Spec:
    if axis.names is not None:
        domain: object = {"signal": f"[-0.5, length({side}Named) - 0.5]"}
    else:
        domain = axis.range or _extent(side, axis, figure)
    return {
        "name": side,
        "type": "log" if axis.log else "linear",
        "domain": domain,
        "range": "width" if side == "x" else "height",
        "reverse": axis.reverse or (side == "y" and axis.names is not None),
    } | ({} if axis.log else {"zero": False})


def _axes(axes: Axes) -> Iterator[Spec]:
    for side, axis in zip("xy", axes, strict=True):
        orient = "left" if side == "y" else "top" if axis.top else "bottom"
        if axis.names is not None:
            yield {"scale": side, "orient": orient} | _names(side, axis)
        elif not axis.hidden:
            numbers = {"scale": side, "orient": orient} | _numbers(side, axis)
            title = lines(axis.title, TITLE_WIDTH) if axis.title else None
            yield numbers | {"grid": True, "title": title}
            if len(axes.y.names or ()) > MANY_ROWS and not axis.top:
                # The foot of a tall figure is off the screen, so its scale is repeated on top.
                yield numbers | {"orient": "top"}


def _numbers(side: str, axis: Axis) -> Spec:
    count = "max(4, width / 70)" if side == "x" else "max(3, height / 55)"
    stated = {"format": axis.format, "values": list(axis.ticks or LOG_TICKS * axis.log)}
    # Vega thins stated ticks to this count too.
    spaced: Spec = {"tickCount": 30 if stated["values"] else {"signal": count}}
    spaced |= {"labelOverlap": "greedy", "labelSeparation": 4}
    return spaced | {key: value for key, value in stated.items() if value}


def _names(side: str, axis: Axis) -> Spec:
    own = f"{side}Named[datum.value]"
    lift = LINE_HEIGHT / 2 if side == "y" else LINE_HEIGHT * axis.top
    text = {
        "text": {"signal": f"{own}[fit]"},
        "dy": {"signal": f"(1 - length({own}[fit])) * {lift}"},
        "fontWeight": {"signal": f"{own}.key === chosen ? 'bold' : 'normal'"},
    }
    bare = {"domain": False, "ticks": False, "labelPadding": 6}
    values = {"signal": f"sequence(length({side}Named))"}
    return bare | {"values": values, "encode": {"labels": {"update": text}}}


def _shade_scale(shade: Shade | None) -> list[Spec]:
    if shade is None:
        return []
    stops = np.linspace(shade.low, shade.high, len(shade.colours))
    spread = {"domain": stops, "range": shade.colours, "zero": False, "clamp": True}
    return [{"name": "shade", "type": "linear", "interpolate": "lab", **spread}]


def _legends(figure: Figure, shade: Shade | None) -> Iterator[Spec]:
    x = figure.layout.x
    foot = 14 if x.top else FOOT_HEIGHT + LINE_HEIGHT * (len(lines(x.title, TITLE_WIDTH)) - 1)
    below = {"orient": "none", "legendY": {"signal": f"height + {foot}"}}
    if shade and shade.title:
        key: Spec = {"fill": "shade", "direction": "horizontal", "title": shade.title}
        key |= {"titleOrient": "left", "titleAnchor": "middle", "titlePadding": 10}
        size = {"gradientLength": 110, "gradientThickness": 8, "values": [shade.low, shade.high]}
        ends = {"signal": f"{list(shade.ends or ())}[datum.index] || datum.label"}
        place = {"legendX": {"signal": "max(-left, width - 230)"}}
        yield below | key | size | place | {"encode": {"labels": {"update": {"text": ends}}}}
    # Vega gives an empty legend an infinite size.
    if not any(_is_listed(trace, figure) for trace in figure.traces):
        return
    own = "datum.value < length(levels) ? {} : named[datum.value - length(levels)]"
    style = f"({own.format(f'looks[datum.value % {len(LOOKS)}]')})"
    swatch = {
        "shape": f"{style}.shape || {style}.symbol",
        "stroke": f"{style}.colour",
        "strokeDash": f"{style}.shape === '{STROKE}' ? {style}.dash : null",
        "fill": f"{style}.hollow ? 'white' : {style}.colour",
    }
    has_lines = any(t.kind == "line" and (t.split or t.name) for t in figure.traces)
    room = STROKE_ROOM * has_lines
    encode = {
        "symbols": {"update": {key: {"signal": value} for key, value in swatch.items()}},
        "labels": {"update": {"text": {"signal": f"({own.format('levels[datum.value]')}).lines"}}},
    }
    columns = f"clamp(floor(span / (widest + {2 * room + 30})), 1, max(entries, 1))"
    start = f"clamp(width - ({columns}) * (widest + {2 * room + 30}), -left, 0)"
    yield below | {
        "shape": "key",
        "direction": "horizontal",
        "columns": {"signal": columns},
        "columnPadding": 16,
        "rowPadding": 4,
        "gridAlign": "each",
        "symbolSize": SWATCH_SIZE,
        "symbolStrokeWidth": 1.8,
        "labelOffset": 4 + room,
        "legendX": {"signal": start},
        "encode": encode,
    }
