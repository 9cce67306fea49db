"""How the figures were made, and what went wrong on the way."""

from collections.abc import Iterator, Sequence

import pandas as pd
from markupsafe import Markup

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Block, Bullets, Folded, Section, Table, Text
from penux_leaderboard.decisions import (
    blending,
    direction,
    multiplicity,
    recalibration,
    threshold_rule,
)
from penux_leaderboard.manuscript.fitting import descriptions, transforms, tuning
from penux_leaderboard.manuscript.methods import (
    final_model,
    gaps,
    grouping,
    predictor_limit,
    scheme,
)
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import Row, count, design, figure_cell

TAB = "Methods"
MOST_FOLDS = 100
PAIRED = (
    "Any row could have come top, so comparisons with the top row are corrected for every pair of "
    "rows."
)
SCORES = (
    "Training rows set each score’s direction, its stand-in for a gap, its conversion to a risk "
    "and its threshold."
)
STAGES = {
    "evaluate": "Failed in testing",
    "explain": "Scored, but not explained",
    "lock": "Scored, but its final fit failed",
    "load": "The plugin did not load",
}


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    plan = standings.plan
    steps = Bullets([Markup("<b>{}.</b> {}").format(*step) for step in _steps(run, standings)])
    blocks: list[Block] = [steps, _parts(run)]
    if not plan["holdout"]:
        blocks.append(_folds(plan["folds"]))
    yield Section("How the figures were made", blocks, TAB, 700)
    problems = [
        {
            "Name": row["name"],
            "What happened": STAGES.get(row["stage"], row["stage"]),
            "Reason": row["reason"],
        }
        for row in standings.records("problems")
    ]
    problems += [
        {"Name": name, "What happened": "Skipped", "Reason": reason}
        for name, reason in plan["skipped"].items()
    ]
    if problems:
        about = Text("A pipeline that fails in any test fold gets no score and no rank.")
        yield Section("What failed or was skipped", [about, Table(problems, first=15)], TAB, 720)


def _steps(run: Run, standings: Standings) -> Iterator[tuple[str, str]]:
    plan, overview = standings.plan, standings.overview
    splits = (
        f"We used {design(plan)} ({scheme(plan)}), with "
        f"{count(plan['inner_folds'], 'inner fold')}. Every pipeline got the same splits."
    )
    yield "Design", f"{splits} {grouping(run.manifest['audit'])}"
    if transformed := " ".join(transforms(run)):
        yield "Transforms", transformed
    if tuned := " ".join(tuning(run)):
        yield "Tuning", tuned
    learned = "Any imputing, scaling, selecting and resampling was learned from training rows alone"
    yield "Training", f"{learned}, and no synthetic row was scored."
    for step, sentences in (("Gaps", gaps(run)), ("Predictors", predictor_limit(run))):
        if said := " ".join(sentences):
            yield step, said
    for model, most in plan["screened_to"].items():
        yield "Screening", f"Only a training set’s {most:,} strongest columns went to {model}."
    yield "Calibration", recalibration(run)
    yield "Alerts", threshold_rule(run)
    if standings.has_blend:
        yield "Blending", blending(run)
    if final := " ".join(final_model(standings)):
        yield "Final model", final
    if overview:
        averaged = "" if plan["holdout"] else " AUC is the mean over the test folds."
        if lacking := overview["folds_without_auc"]:
            averaged += f" {count(lacking, 'fold')} held only one outcome, and so gave no AUC."
        yield "Intervals", f"Two-sided 95%, by {overview['method']}.{averaged}"
    if standings.has_rivals:
        metric = standings.rank_by
        chose = "the best single pipeline was picked by the same metric, on inner predictions"
        yield "Ranking", f"By {metric['label']} ({direction(metric)}); {chose}."
        yield "Comparisons", f"Paired differences in AUC. {multiplicity(run)} {PAIRED}"
    if standings.of_kind("score"):
        yield "Clinical scores", SCORES
    yield "Limits", "Every figure comes from this one cohort. Results elsewhere may be worse."


def _parts(run: Run) -> Folded:
    plan = run.manifest["plan"]
    kinds = {
        "Model": descriptions(run),
        "Imbalance handler": plan["imbalance"],
        "Selector": plan["selectors"],
    }
    rows = [
        {"Name": name, "Kind": kind, "What it is": about}
        for kind, plugins in kinds.items()
        for name, about in plugins.items()
    ]
    return Folded("The models and handlers", [Table(rows)])


def _folds(folds: Sequence[Row]) -> Folded:
    sizes = ("training_rows", "training_events", "test_rows", "test_events")
    shown = folds[:MOST_FOLDS]
    rows = [
        {"Fold": f"Repeat {fold['repeat'] + 1}, fold {fold['fold'] + 1}"}
        | {key.replace("_", " ").capitalize(): figure_cell(fold[key]) for key in sizes}
        for fold in shown
    ]
    cut = f"The first {MOST_FOLDS} are listed." * (len(folds) > MOST_FOLDS)
    return Folded(
        "The size of each fold", [Table(rows, title="Folds", data=pd.DataFrame(shown), caption=cut)]
    )
