"""How far a patient's risk, and their alert, depend on who was in the cohort."""

from collections.abc import Iterator, Sequence

import pandas as pd

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Columns, Figure, Picker, Section, Text
from penux_leaderboard.plots import (
    VERMILION,
    Axis,
    axes,
    band,
    joined_points,
    share_axis,
    upright,
)
from penux_leaderboard.standings import Standings, records
from penux_leaderboard.wording import Row, percent

ALONG = "The model’s risk"


def sections(run: Run) -> Iterator[Section]:
    if (table := run.tables.get("stability")) is None:
        return
    bands = records(table)
    blocks = [
        Text(_verdict(bands)),
        Columns([_spread(table), _flips(table)]),
        Text(_method(bands[0]), "note"),
    ]
    why_not = "This takes many refits, so it is measured for the recommended model alone."
    picker = Picker({Standings(run).quoted: blocks}, why_not=why_not)
    yield Section("How stable is one patient’s risk?", [picker], "Explanations", 520)


def _verdict(bands: Sequence[Row]) -> str:
    near = min(bands, key=lambda row: abs(row["risk"] - row["threshold"]))
    changed = sum(row["share"] * row["alert_flips"] for row in bands)
    return (
        f"Had the model been developed on other patients like these, a risk of "
        f"{percent(near['risk'])} would lie between {percent(near['risk_p10'])} and "
        f"{percent(near['risk_p90'])} eight times in ten, and the alert would change for "
        f"{percent(changed)} of patients."
    )


def _along(table: pd.DataFrame) -> Axis:
    return share_axis(ALONG, range=[0, 1.05 * table["risk"].max()])


def _spread(table: pd.DataFrame) -> Figure:
    traces = [
        band("risk", "risk_p10", "risk_p90"),
        band("risk", "risk_p25", "risk_p75"),
        *joined_points("risk", "risk"),
    ]
    refitted = share_axis("Risk after refitting", zero=True)
    layout = axes(_along(table), refitted)
    caption = "The dark area holds half of the refitted risks, and the pale one eight in ten."
    return Figure("Spread of the risk", table, traces, layout, caption=caption, height=260)


def _flips(table: pd.DataFrame) -> Figure:
    traces = [upright(table["threshold"].iloc[0]), *joined_points("risk", "alert_flips", VERMILION)]
    changes = share_axis("Alerts that change", range=[0, 0.52])
    layout = axes(_along(table), changes)
    caption = "The dotted line is the locked threshold. At that very risk, half of alerts change."
    return Figure("Changes of alert", table, traces, layout, caption=caption, height=260)


def _method(row: Row) -> str:
    calibration = ", with the uncertainty of recalibration added" * row["calibrated"]
    return (
        f"The model was refitted on {row['refits']} random halves of the development patients (a "
        "half-sample bootstrap), and each refit scored the patients whom it had not seen. Ranges "
        f"are normal curves fitted to the spread of those log-odds{calibration}. Tuning and the "
        "choice and weights of models were not repeated, so the variance is multiplied by "
        f"{row['widening']:g}. Each point is the mean of a band of patients."
    )
