"""The warning beside the figures of a model that was one of several in its run."""

from penux_bench.apply.export.document import Estimate, Performance, Rivalry
from penux_leaderboard.blocks import Cell
from penux_leaderboard.wording import count, estimate, in_words


def estimate_cell(each: Estimate) -> Cell:
    ends = {"": each.value, "_low": each.low, "_high": each.high}
    return estimate({each.metric + end: value for end, value in ends.items()}, each.metric)


def luck_warning(performance: Performance) -> str:
    return caveat(performance.rivalry)


def caveat(rivalry: Rivalry | None) -> str:
    if rivalry is None:
        return ""
    said = (
        f"It was one of {count(rivalry.pipelines, 'pipeline')} in its run. If it was chosen for "
        "its score, its own figures in development may be lucky."
    )
    if rivalry.auc is None:
        return said
    best = "the best simple model" if rivalry.among == "simple" else "the best pipeline"
    return (
        f"{said} Choosing {best} without hindsight gave an AUC of "
        f"{in_words(estimate_cell(rivalry.auc))}: quote that instead."
    )
