"""AUC against the size of the training set."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Figure, Picker, Section, Text
from penux_leaderboard.plots import BLUE, axes, axis, band, line
from penux_leaderboard.standings import Standings


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    if not (curves := standings.by_pipeline("learning_curve")):
        return
    traces = [
        *band("training_rows", "auc_low", "auc_high"),
        line("training_rows", "auc", mode="lines+markers", line={"color": BLUE}),
    ]
    layout = axes(axis("Training records", rangemode="tozero"), axis("AUC"), showlegend=False)
    caption = "AUC on test patients after training on part of the rows, with its 95% interval."
    options = {
        name: [Figure("Learning curve", curves[name], traces, layout, caption=caption, height=340)]
        for name in sorted(curves, key=lambda name: name != standings.locked)
    }
    about = Text("If the curve is still rising at its right end, more patients should help.")
    yield Section("Would more patients help?", [about, Picker(options)], "Explanations", 510)
