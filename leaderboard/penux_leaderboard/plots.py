"""Plain plotly.js specs. The browser fills in the columns and escapes every label.

Beside plotly's own keys, a trace may have:
- `where`: {column: value}, the rows that it draws, and `first`: how many of them;
- `split`: a column. Each of its values gets a trace in its own colour, dash and symbol;
- `labels`: the legend's text for those values.
"""

from typing import Any

from penux_leaderboard.blocks import Spec

# Okabe and Ito's palette, which stays distinct under each kind of colour blindness.
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY = PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)
GREY = "#6B7683"
UNIT = [-0.015, 1.015]


def col(name: str) -> Spec:
    """Stands for a column of the figure's data, anywhere in a trace."""
    return {"column": name}


def axis(title: str, **more: Any) -> Spec:
    return {"title": {"text": title}, **more}


def share_axis(title: str, **more: Any) -> Spec:
    return axis(title, tickformat=".1~%", hoverformat=".1%", **more)


def axes(x: Spec, y: Spec, **more: Any) -> Spec:
    return {"xaxis": x, "yaxis": y, **more}


def names_axis(names: list[str], **more: Any) -> Spec:
    """A y axis of names, first on top. Long names wrap to fit the screen."""
    order = {"categoryorder": "array", "categoryarray": names, "range": [len(names) - 0.5, -0.5]}
    bare = {"showline": False, "ticks": "", "ticklabelstandoff": 6}
    return {"type": "category", **bare, **order, **more}


def rows_height(rows: int) -> int:
    return 110 + min(28 * rows, 200 + 14 * rows)


def line(x: str, y: str, **more: Any) -> Spec:
    return {"x": col(x), "y": col(y), "mode": "lines", **more}


def band(x: str, low: str, high: str, colour: str = BLUE, **more: Any) -> list[Spec]:
    edge = {"line": {"width": 0, "color": colour}, "hoverinfo": "skip", "showlegend": False, **more}
    return [line(x, low, **edge), line(x, high, fill="tonexty", fillcolor=f"{colour}26", **edge)]


def whiskers(middle: str, low: str, high: str, colour: str = BLUE) -> Spec:
    """For a trace's `error_x` or `error_y`."""
    return {
        "array": {"column": high, "minus": middle},
        "arrayminus": {"column": middle, "minus": low},
        "color": colour,
        "thickness": 1.6,
        "width": 0,
    }


def forest(names: str, value: str, colour: str = BLUE, symbol: str = "circle", **more: Any) -> Spec:
    """A point and its interval, VALUE_low to VALUE_high, on each row of a `names_axis`."""
    return {
        "x": col(value),
        "y": col(names),
        "mode": "markers",
        "marker": {"color": colour, "symbol": symbol, "size": 9},
        "error_x": whiskers(value, f"{value}_low", f"{value}_high", colour),
        **more,
    }


def bars(names: str, value: str, colour: str = BLUE, **more: Any) -> Spec:
    """Horizontal, for a `names_axis`."""
    shape = {"type": "bar", "orientation": "h", "marker": {"color": colour}}
    return {"x": col(value), "y": col(names), **shape, **more}


def guide(x: list[float], y: list[float], name: str = "") -> Spec:
    """A dotted line to compare against, such as the diagonal."""
    style = {"mode": "lines", "line": {"color": GREY, "dash": "dot", "width": 1.3}}
    return {"x": x, "y": y, "name": name, "showlegend": bool(name), "hoverinfo": "skip", **style}


def upright(x: float) -> Spec:
    """For the layout's `shapes`: a dotted line from top to bottom."""
    ends = {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", "line": {"color": GREY, "dash": "dot", "width": 1.3}, **ends}
