"""Cohorts with disease of the heart and vessels."""

import pandas as pd

from penux_plugins.datasets.clinical.outcomes import Recorded, Within
from penux_plugins.datasets.clinical.recipe import Recipe, because
from penux_plugins.datasets.clinical.sources import SurvSet


def with_one_blood_pressure(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        systolic=table["systbp"].fillna(table["systh"]),
        diastolic=table["diastbp"].fillna(table["diasth"]),
    )


RECIPES = (
    Recipe(
        name="smart",
        title="Arterial disease (SMART)",
        about=(
            "Patients with symptomatic arterial disease in Utrecht. Blood pressure is the "
            "automatic reading, or else the one by hand"
        ),
        citation="Steyerberg EW. Clinical Prediction Models. Springer, 2008.",
        source=SurvSet("smarto"),
        prepare=with_one_blood_pressure,
        outcome_name="A cardiovascular event within 2 years",
        outcome=Within(730),
        left_out=because(
            "Merged, as the method tells the date of entry and so the length of follow-up",
            "systbp diastbp systh diasth",
        ),
        codes=("smoking", "alcohol", "albumin"),
        development_rows=1000,
    ),
    Recipe(
        name="framingham",
        title="Framingham Heart Study",
        about="Residents of Framingham, at their baseline examination",
        citation=(
            "Mahmood SS et al. The Framingham Heart Study and the epidemiology of cardiovascular "
            "disease: a historical perspective. Lancet, 2014."
        ),
        source=SurvSet("Framingham"),
        outcome_name="Coronary heart disease within 10 years",
        outcome=Within(3652),
        left_out={"month": "The month of the examination, which says nothing of the person"},
        development_rows=1000,
    ),
    Recipe(
        name="infarction",
        title="Myocardial infarction (TRACE)",
        about=(
            "Patients alive 30 days after a myocardial infarction. Earlier deaths are left out, "
            "as heart failure and fibrillation may have been part of dying"
        ),
        citation="The TRACE study group, as published in the R package timereg.",
        source=SurvSet("TRACE"),
        prepare=lambda t: t[t["time"] > 30 / 365],
        outcome_name="Death from infarction within 2 years",
        outcome=Within(2, "years"),
        development_rows=500,
    ),
    Recipe(
        name="chest-pain",
        title="Chest pain (Duke)",
        about=(
            "Patients referred for cardiac catheterisation. SurvSet's `time` is the duration of "
            "symptoms beforehand, and is a predictor here"
        ),
        citation=(
            "Duke University Cardiovascular Disease Databank. Data from hbiostat.org/data, "
            "courtesy of the Vanderbilt University Department of Biostatistics."
        ),
        source=SurvSet("acath"),
        prepare=lambda t: t.rename(columns={"time": "symptom_duration"}),
        outcome_name="Significant coronary disease",
        outcome=Recorded("event"),
        development_rows=300,
    ),
    Recipe(
        name="stroke",
        title="Stroke (Copenhagen)",
        about="A subset of the Copenhagen Stroke Study, at admission",
        citation=(
            "Jørgensen HS et al. Acute stroke with atrial fibrillation: the Copenhagen Stroke "
            "Study. Stroke, 1996."
        ),
        source=SurvSet("cost"),
        outcome_name="Death within 90 days",
        outcome=Within(90),
    ),
)
