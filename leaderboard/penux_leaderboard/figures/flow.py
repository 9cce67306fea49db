"""The flow of participants: boxes down the left, and those who left to the right."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Figure
from penux_leaderboard.exclusions import development_losses, set_name, validation_losses
from penux_leaderboard.figures.labels import LINE_HEIGHT, lines
from penux_leaderboard.plots import INK, axes, axis, boxes, line, points, texts
from penux_leaderboard.standings import records
from penux_leaderboard.wording import Row, count, design, percent

GAP, PADDING, ROW = 20, 12, LINE_HEIGHT + 2
STEM, WIDEST = 0.2, 420
# Each kind of box: its left and right edges, and the width of a line in pixels.
MAIN, ASIDE = (0.005, 0.8, 265), (0.3, 0.995, 230)


class Box(NamedTuple):
    said: list[str]
    aside: bool = False
    starts: bool = False
    """No arrow leads to it."""


def _analysed(title: str, rows: int, patients: int, events: int) -> list[str]:
    size = count(rows, "record") + f" of {count(patients, 'patient')}" * (patients != rows)
    return [f"{title}: {size}", f"{events:,} with the event ({percent(events / rows, 1)})"]


def _cohort(row: Row, title: str) -> list[str]:
    return _analysed(title, int(row["n"]), int(row["patients"]), int(row["events"]))


def _excluded(counts: dict[str, int]) -> list[Box]:
    said = [f"{amount:,} {why}" for why, amount in counts.items() if amount]
    total = [f"Excluded: {sum(counts.values()):,}"]
    said = [f"Excluded: {said[0]}"] if len(said) == 1 else total + said
    return [Box(said, aside=True)] if any(counts.values()) else []


def _development(run: Run, title: str) -> Iterator[Box]:
    audit, plan = run.manifest["audit"], run.manifest["plan"]
    held, (given, losses) = records(run.tables.get("cohorts"))[1:], development_losses(run)
    yield Box([f"{title}: {count(given, 'record')}"], starts=True)
    yield from _excluded(losses)
    for row in held:
        name = set_name(row["cohort"])
        yield Box(_cohort(row, name[0].upper() + name[1:]), aside=True)
    used = "Development set" if held else "Analysed"
    yield Box(_analysed(used, audit["rows"], audit["patients"], audit["events"]))
    if not plan["holdout"]:
        yield Box([f"Internal validation by {design(plan)}"])
        return
    split = plan["folds"][0]
    for side, name in (("test", "Held-out part"), ("training", "Training set")):
        rows, events = split[f"{side}_rows"], split[f"{side}_events"]  # type: ignore[literal-required]
        yield Box(_analysed(name, rows, rows, events), aside=side == "test")


def _validation(run: Run) -> Iterator[Box]:
    before, new = records(run.tables["cohorts"])[:2]
    if (development := run.development) is not None:
        yield from _development(development, "Development data")
    else:
        yield Box(_cohort(before, "Development"), starts=True)
    given, losses = validation_losses(run)
    yield Box([f"Validation data: {count(given, 'record')}"], starts=True)
    yield from _excluded(losses)
    yield Box(_cohort(new, "Analysed"))


def _placed(flow: Sequence[Box]) -> tuple[list[Row], list[Row]]:
    """The boxes, and the two ends of each arrow. Heights are in pixels from the top."""
    placed: list[Row] = []
    arrows: list[Row] = []
    top = foot = 1.0
    for box in flow:
        left, right, room = ASIDE if box.aside else MAIN
        said = [part for text in box.said for part in lines(text, room)]
        top += GAP * (box.starts and bool(placed))
        bottom = top + PADDING + ROW * len(said)
        middle = {"x": (left + right) / 2, "y": (top + bottom) / 2}
        edges = {"left": left, "right": right, "top": top, "bottom": bottom}
        placed.append({"text": "\n".join(said), **middle, **edges})
        if not box.starts:
            across = [(STEM, middle["y"]), (left - 0.012, middle["y"])]
            ends = across if box.aside else [(STEM, foot), (STEM, top - 4)]
            heads = ["", "right" if box.aside else "down"]
            arrows += [
                {"arrow": len(placed), "x": x, "y": y, "head": head}
                for (x, y), head in zip(ends, heads, strict=True)
            ]
        top, foot = bottom + GAP, foot if box.aside else bottom
    return placed, arrows


def flow_figure(run: Run) -> Figure:
    flow = list(_validation(run) if run.is_validation else _development(run, "Source data"))
    data, arrows = map(pd.DataFrame, _placed(flow))
    heads = [
        points("x", "y", INK, symbol=f"triangle-{way}", size=8, where={"head": way}, rows=arrows)
        for way in ("down", "right")
    ]
    traces = [
        boxes("x", "y", x_span=("left", "right"), y_span=("top", "bottom"), hollow=True),
        texts("x", "y", "text"),
        line("x", "y", INK, apart="arrow", size=1, rows=arrows),
        *heads,
    ]
    height = int(data["bottom"].max()) + 1
    layout = axes(
        axis("", range=[0, 1], hidden=True), axis("", range=[0, height], reverse=True, hidden=True)
    )
    caption = f"Event: {run.dictionary.event}."
    title = "Flow of participants"
    return Figure(title, data, traces, layout, caption=caption, height=height, widest=WIDEST)
