"""What the images add to the table, and how the networks trained. No image is shown."""

from collections.abc import Iterator

import pandas as pd

from penux_bench.results.manifest import ImageFacts
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Bullets, Columns, Figure, Picker, Section, Text
from penux_leaderboard.plots import (
    GREY,
    VERMILION,
    Axis,
    axes,
    axis,
    forest,
    joined_points,
    line,
    names_axis,
    share_axis,
    upright,
)
from penux_leaderboard.wording import count, listed

TAB = "Images"
ORDER = 150
EPOCH = axis("Epoch")


def sections(run: Run) -> Iterator[Section]:
    if not (images := run.manifest["plan"].get("images")):
        return
    if len(best := _best_of_each_input(run.tables["leaderboard"])) > 1:
        yield Section("Table, images or both?", list(_inputs(run, best)), TAB, ORDER)
    if (epochs := run.tables.get("epochs")) is not None:
        about = Text(
            "The mean over the test folds. The number of epochs was fixed beforehand, so the "
            "test curves chose nothing. Where training loss falls while test loss rises, the "
            "network is memorising its training images."
        )
        options = {str(n): [_curves(part)] for n, part in epochs.groupby("pipeline", sort=False)}
        yield Section(
            "How the networks trained",
            [about, Picker(options, why_not="It is not a network trained on images.")],
            TAB,
            ORDER + 1,
        )
    described = [_described(name, facts) for name, facts in images.items()]
    alone = Text("Each image was measured on its own, with no outcome and no other patient.")
    yield Section("What was taken from each image", [alone, Bullets(described)], TAB, ORDER + 2)


def _inputs(run: Run, best: pd.DataFrame) -> Iterator[Block]:
    board, reference = run.tables["leaderboard"], run.manifest["plan"]["reference"]
    table = board[(board["pipeline"] == reference) & (board["features"] == "table")]
    if len(table) and (comparisons := run.tables.get("comparisons")) is not None:
        others = board["pipeline"][(board["kind"] == "model") & (board["features"] != "table")]
        rows = comparisons[
            (comparisons["against"] == "reference") & comparisons["pipeline"].isin(others)
        ]
        better = list(rows["pipeline"][rows["verdict"] == "better"])
        found = listed(better, 4) if better else "No pipeline that uses images"
        yield Text(f"{found} did clearly better than the table alone ({reference}).", "lead")
    yield Figure(
        "AUC by input",
        best,
        [*map(upright, table["auc"].dropna()), forest("pipeline", "auc")],
        axes(axis("AUC (95% CI)"), names_axis(list(best["pipeline"]))),
        caption="The best pipeline on each input, which follows the @, with its 95% interval. "
        "Each is the top of several, so each is a little lucky."
        + " The dotted line is the table alone."
        * len(table),
    )


def _best_of_each_input(board: pd.DataFrame) -> pd.DataFrame:
    ranked = board[(board["kind"] == "model") & (board["status"] == "ok")]
    # Each network that trains on the images is an input of its own.
    inputs = ranked["features"].where(ranked["features"] != "image", ranked["model"] + "@")
    best = ranked.loc[
        ranked["auc"].groupby(inputs).idxmax(), ["pipeline", "auc", "auc_low", "auc_high"]
    ]
    return best.sort_values("auc", ascending=False)


def _described(name: str, facts: ImageFacts) -> str:
    details = [count(facts["columns"], "column")] * bool(facts["columns"])
    details += [f"{key} {value}" for key, value in facts["options"].items() if value is not None]
    return f"{name}: {facts['about']}" + f" ({'; '.join(details)})" * bool(details) + "."


def _curves(epochs: pd.DataFrame) -> Columns:
    starts = epochs[epochs["stage"] != epochs["stage"].shift()]
    stages = "; ".join(f"{row.stage} from epoch {row.epoch}" for row in starts.itertuples())
    shapes = [upright(epoch - 0.5) for epoch in starts["epoch"].iloc[1:]]
    pretraining = epochs["accuracy"].isna()

    def figure(measure: str, y: Axis, caption: str) -> Figure:
        traces = [
            *shapes,
            line("epoch", measure, name="Training"),
            line("epoch", f"test_{measure}", VERMILION, name="Test", dash="dash"),
        ]
        title, layout = f"{measure.capitalize()} by epoch", axes(EPOCH, y)
        return Figure(title, epochs[~pretraining], traces, layout, caption=caption, height=260)

    figures = [
        figure("loss", axis("Log loss"), f"Dotted lines part the stages: {stages}."),
        figure(
            "accuracy",
            share_axis("Accuracy"),
            "Before recalibration, at a probability of one half.",
        ),
    ]
    if pretraining.any():
        traces, layout = joined_points("epoch", "loss", GREY), axes(EPOCH, axis("Contrastive loss"))
        figures.append(Figure("Pretraining", epochs[pretraining], traces, layout, height=260))
    return Columns(figures)
