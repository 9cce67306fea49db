"""AUC against the size of the training set."""

from collections.abc import Iterator

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Overlay, Section, Text
from penux_leaderboard.figures.curves import learning_figure
from penux_leaderboard.standings import Standings

MOST_AT_FIRST = 4
ONE_EACH = "Each curve takes many refits, so each model has one, for its best pipeline."


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    if not (names := standings.learners):
        return
    curves = run.tables["learning_curve"]
    figure = learning_figure(curves[curves["pipeline"].isin(names)])
    beside = [name for name in names[:MOST_AT_FIRST] if name != standings.quoted]
    about = Text("If a curve is still rising at its right end, more patients should help.")
    blocks = [about, Overlay(names, beside, [figure], why_not=ONE_EACH)]
    yield Section("Would more patients help?", blocks, "Explanations", 510)
