"""The Streamlit script. What is typed lives in the browser's session, and is written nowhere."""

import re
import sys
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from penux_bench.apply.intake.reading import encode, open_table
from penux_bench.apply.risk.prediction import Predictor
from penux_bench.data.cells.labels import EMPTY_LEVEL
from penux_bench.data.cohort import Cohort
from penux_bench.errors import InputError
from penux_bench.results.run import Run
from penux_leaderboard.app import charts
from penux_leaderboard.app.entry import BodyMass, Field, body_mass, ranked_fields
from penux_leaderboard.app.server import Served, opened
from penux_leaderboard.wording import count, estimate, in_words, percent

FIRST_FIELDS = 10
MOST_FOLDED = 100
STILL = {"staticPlot": True}


def plain(text: str) -> str:
    """Streamlit reads Markdown in every label, and column names are the user's text."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


@st.cache_resource(show_spinner="Loading the model…")
def prepared(served: str) -> tuple[Predictor, list[Field]]:
    predictor = opened(served)
    return predictor, ranked_fields(predictor)


def ask(field: Field, place: Any) -> Any:
    label, key = plain(field.name), f"field {field.name}"
    if field.options:
        shown = {EMPTY_LEVEL: "no"}
        return place.selectbox(
            label, field.options, None, lambda level: shown.get(level, level), key, placeholder=""
        )
    hint = f"typically {field.typical:.4g}" if np.isfinite(field.seen[0]) else None
    return place.number_input(label, value=None, format="%g", key=key, placeholder=hint)


def ask_all(fields: list[Field]) -> dict[str, Any]:
    values = {}
    for first in range(0, len(fields), 2):
        for field, place in zip(fields[first : first + 2], st.columns(2), strict=False):
            values[field.name] = ask(field, place)
    return values


def form(fields: list[Field], body: BodyMass | None) -> dict[str, Any]:
    first, rest = fields[:FIRST_FIELDS], fields[FIRST_FIELDS:]
    values = ask_all(first)
    if body and (extra := [f for f in (body.height, body.weight) if f not in first]):
        st.caption(plain(f"{body.bmi} is worked out from height and weight when both are given."))
        values |= ask_all(extra)
        rest = [field for field in rest if field not in extra]
    if rest:
        with st.expander(f"{count(len(rest), 'more predictor')}"):
            if len(rest) > MOST_FOLDED:
                wanted = st.multiselect("Which are known?", [field.name for field in rest])
                rest = [field for field in rest if field.name in wanted]
            values |= ask_all(rest)
    values = {name: value for name, value in values.items() if value is not None}
    if body and (index := body.index(values)):
        values[body.bmi] = index
        st.caption(plain(f"{body.bmi} = {index:g}, from height and weight."))
    return values


def show_risk(predictor: Predictor, patient: Cohort, entered: dict[str, Any]) -> None:
    risk, threshold = float(predictor.risk(patient)[0]), predictor.threshold
    st.metric("Predicted risk", percent(risk, 1))
    alert = risk >= threshold
    verdict = "Alert: at or above" if alert else "No alert: below"
    among = 100 if 0.01 <= risk <= 0.99 else 1000
    (st.warning if alert else st.info)(
        f"**{verdict} the threshold of {percent(threshold, 1)}.** Of {among:,} patients "
        f"like this one, about {round(among * risk)} would have the event. In the development "
        f"cohort, {percent(predictor.locked.development.y.mean(), 1)} did."
    )
    partial = predictor.completion.partial(patient.X)[0]
    if empty := len(predictor.used) - len(entered):
        how = (
            "The risk is the mean over the values of similar development patients, so the model "
            "is less accurate than its published figures."
            if partial
            else "They are read as the same gaps were in development."
        )
        st.caption(f"Left empty: {empty} of the {len(predictor.used)} predictors. {how}")
    columns = predictor.locked.recipe.columns
    boxes = (columns[at] for at in predictor.used if patient.X[0, at] == 0)
    if any(EMPTY_LEVEL in (box.levels or ()) and box.name not in entered for box in boxes):
        st.caption("A tick box that is left empty counts as no, as it did in development.")
    if st.toggle("Show the uncertainty (100 bootstrap refits; slow the first time)"):
        with st.spinner("Refitting…"):
            ends = predictor.interval(patient).iloc[0]
        shown = {name: percent(value, 1) for name, value in ends.items()}
        st.write(
            f"Half of the refits gave {shown['risk_p25']} to {shown['risk_p75']}, and eight in "
            f"ten gave {shown['risk_p10']} to {shown['risk_p90']}."
            + " That includes what the empty predictors may be."
            * bool(partial)
        )
        st.plotly_chart(charts.spread(risk, ends, threshold), config=STILL)
    if predictor.declined:
        st.caption(plain(predictor.declined))
        return
    st.subheader("What moves the risk")
    explained = predictor.explain(patient)
    shap = pd.Series(explained.values[0], predictor.features)
    shap = shap[(shap != 0) | shap.index.isin(list(entered))]
    st.plotly_chart(charts.waterfall(shap, float(explained.base[0]), entered), config=STILL)
    st.caption(
        "SHAP contributions in log-odds. They describe the model, not causes."
        + " The baseline allows for the likely values of the empty predictors." * bool(partial)
    )


def answer(predictor: Predictor, fields: list[Field], values: dict[str, Any], fewest: int) -> None:
    locked, mapping = predictor.locked, predictor.mapping
    row = pd.DataFrame([{name: values.get(name) for name in predictor.features}])
    patient = encode(open_table(row, locked, mapping, {}), locked, [predictor.name], mapping).cohort
    # A code such as 0 for "not measured" has become a gap, and counts as one.
    gaps = {
        n
        for n, at in zip(predictor.features, predictor.used, strict=True)
        if np.isnan(patient.X[0, at])
    }
    filled = [field for field in fields if field.name in values.keys() - gaps]
    if refusals := [text for field in filled if (text := field.refusal(values[field.name]))]:
        for text in refusals:
            st.error(plain(text))
        return
    entered = {name: values[name] for name in predictor.features if name in values.keys() - gaps}
    if len(entered) < fewest:
        st.info(
            f"Fill in any {count(fewest, 'predictor')} to see the risk ({len(entered)} so far)."
        )
        return
    if predictor.blank(patient)[0]:
        st.info("Answers of no are not enough: fill in one other predictor to see the risk.")
        return
    for field in filled:
        if text := field.caution(values[field.name]):
            st.warning(plain(text))
    show_risk(predictor, patient, entered)


def main(settings: str) -> None:
    st.set_page_config("Risk calculator", layout="wide")
    served = Served.model_validate_json(settings)
    predictor, fields = prepared(settings)
    run, recipe = Run(served.folder), predictor.locked.recipe
    event = f"{recipe.outcome} = {' or '.join(recipe.event_values)}"
    st.header(plain(run.manifest["settings"]["title"] or "Risk calculator"), anchor=False)
    row = run.leaderboard.set_index("pipeline").loc[predictor.name]
    members = predictor.locked.members([predictor.name])
    model = members[0] if len(members) == 1 else f"a blend of {len(members)} models"
    simulated = run.is_simulated
    st.markdown(
        "**For research use only. Not a medical device, and not for decisions about a patient.** "
        + plain(
            f"The risk of {event}, from {model}, whose AUC in development was "
            f"{in_words(estimate(dict(row), 'auc'))}{' on simulated patients' * bool(simulated)}. "
            "Nothing that you type is stored or leaves this computer."
        )
    )
    for note in predictor.locked.notes:
        st.caption(plain(note))
    left, right = st.columns(2, gap="large")
    body = body_mass(fields)
    with left:
        st.subheader("Predictors, most important first", anchor=False)
        values = form(fields, body)
    checked = list(dict.fromkeys([*fields, *((body.height, body.weight) if body else ())]))
    with right:
        try:
            answer(predictor, checked, values, min(served.fewest, len(fields)))
        except InputError as error:
            st.error(plain(str(error)))


if __name__ == "__main__":
    main(sys.argv[1])
