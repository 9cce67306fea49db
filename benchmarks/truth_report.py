"""The truth benchmark's tables, as Markdown."""

from collections.abc import Iterator

import pandas as pd

from measure import heading, show
from truth_summary import draws_in, judged, mean, percent

METRICS = {
    "auc": "AUC",
    "difference": "AUC against the reference",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
}
NEARLY_EQUAL = 0.005


def _groups(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "All cohorts", table
    if table["reserved"].any() and not table["reserved"].all():
        yield "Not reserved", table[~table["reserved"]]
        yield "Reserved", table[table["reserved"]]


def _by_model(models: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, rows in models.groupby("model", sort=False):
        yield f"`{name}`" + (", recommended" if rows["recommended"].all() else ""), rows


def accuracy(models: pd.DataFrame) -> None:
    heading("Model", "True AUC", "Stated minus true", "Calibration slope, true", "Stated")
    for name, rows in _by_model(models):
        optimism = mean(rows, rows["stated_auc"] - rows["auc"]).text("+.3f")
        slopes = (f"{rows[column].median():.2f}" for column in ("slope", "stated_slope"))
        show(name, f"{mean(rows, rows['auc']).value:.4f}", optimism, *slopes)


def against_autogluon(models: pd.DataFrame) -> None:
    paired = models.dropna(subset="peer_auc")
    if paired.empty:
        return
    heading("Model", "True AUC", "AutoGluon's", "Difference", "Draws won", "Won, %")
    for name, rows in _by_model(paired):
        lead = rows["auc"] - rows["peer_auc"]
        aucs = (f"{mean(rows, rows[column]).value:.4f}" for column in ("auc", "peer_auc"))
        won = f"{(lead > 0).sum()} of {len(rows)}", percent(rows, lead > 0).text(".0f")
        show(name, *aucs, mean(rows, lead).text("+.4f"), *won)


def coverage(intervals: pd.DataFrame) -> None:
    table, shares = judged(intervals), ("Held, %", "Allowing for the leftover, %", "Too high, %")
    heading("Interval", "Count", *shares, "Mean width", "Recommended model: allowing, % (width)")
    for metric, label in METRICS.items():
        rows = table[table["metric"] == metric]
        held = (percent(rows, rows[column]).text(".1f") for column in ("held", "allowed"))
        own = rows[rows["recommended"]]
        alone = f"{100 * own['allowed'].mean():.1f} ({own['width'].mean():.3f})"
        too_high = f"{100 * rows['flattered'].mean():.1f}"
        show(label, len(rows), *held, too_high, f"{rows['width'].mean():.3f}", alone)
    gaps = table[table["metric"] == "difference"]
    equal = gaps["truth"].abs() < NEARLY_EQUAL
    called = gaps["called_different"].astype(bool)
    wrong_way = called & (gaps["truth"] * gaps["value"] < 0)
    print(
        f"\nCalled different from the reference: {called[equal].sum()} of "
        f"{equal.sum()} models whose true AUC was within {NEARLY_EQUAL} of it, and "
        f"{called[~equal].sum()} of the other {(~equal).sum()}. "
        f"In the wrong direction: {wrong_way.sum()}."
    )


def by_cohort(models: pd.DataFrame) -> None:
    aucs = models.pivot_table("auc", "cohort", "model", sort=False)
    aucs["AutoGluon"] = models.groupby("cohort")["peer_auc"].mean(skipna=False)
    aucs = aucs.dropna(axis=1, how="all")
    heading("True AUC", *aucs.columns)
    for cohort, row in aucs.iterrows():
        show(cohort, *(f"{auc:.3f}" for auc in row))


def between_presets(models: pd.DataFrame) -> None:
    """Each preset against the first, on the draws that both have."""
    first, *others = models["preset"].unique()
    base = models[models["preset"] == first]
    for preset in others:
        keys = ["cohort", "reserved", "draw", "model"]
        both = models[models["preset"] == preset].merge(base, on=keys, suffixes=("", "_base"))
        print(f"\n## `{preset}` against `{first}`")
        heading("Cohorts", "Model", "Difference in true AUC", "Draws won", "Times the fitting time")
        for group, part in _groups(both):
            for name, rows in _by_model(part):
                lead = rows["auc"] - rows["auc_base"]
                times = rows["cpu_seconds"].sum() / rows["cpu_seconds_base"].sum()
                won = f"{(lead > 0).sum()} of {len(rows)}"
                show(group, name, mean(rows, lead).text("+.4f"), won, f"{times:.1f}")


def report(models: pd.DataFrame, intervals: pd.DataFrame) -> None:
    for preset, own in models.groupby("preset", sort=False):
        print(f"\n## Preset `{preset}`")
        claims = intervals[intervals["preset"] == preset]
        for (group, rows), (_, claimed) in zip(_groups(own), _groups(claims), strict=True):
            print(f"\n### {group}: {draws_in(rows)} draws of {rows['cohort'].nunique()} cohorts")
            accuracy(rows)
            against_autogluon(rows)
            coverage(claimed)
        by_cohort(own)
    between_presets(models)
