"""Cohorts in intensive care, injury and acute infection."""

import pandas as pd

from penux_plugins.datasets.clinical.outcomes import Recorded, Within
from penux_plugins.datasets.clinical.recipe import STUDY_NUMBER, Recipe, because
from penux_plugins.datasets.clinical.sources import RData, SurvSet


def first_valid_tests(tests: pd.DataFrame) -> pd.DataFrame:
    valid = tests[tests["result"] != "invalid"]
    return valid.sort_values("pan_day", kind="stable").drop_duplicates("subject_id").sort_index()


def with_pregnancies(infants: pd.DataFrame) -> pd.DataFrame:
    """The source does not link twins, but they share a date of birth."""
    twin = infants["twn"] == "1"
    mother = infants["birth"].where(twin, -1 - infants.index.to_series())
    return infants.assign(pregnancy=pd.factorize(mother)[0])


BURN_COLUMNS = (
    "body_cleansing female white percent_burned head buttock trunk upper_leg lower_leg airway "
    "burn_type"
)
BURN_NAMES = {f"Z{number}": name for number, name in enumerate(BURN_COLUMNS.split(), 1)}

RECIPES = (
    Recipe(
        name="rhc",
        title="Critical illness (SUPPORT)",
        about=(
            "Critically ill adults in a study of right heart catheterisation, on its first day. A "
            "weight of 0 is read as a gap"
        ),
        citation=(
            "Connors AF et al. The effectiveness of right heart catheterization in the initial "
            "care of critically ill patients. JAMA, 1996. Data from hbiostat.org/data, courtesy "
            "of the Vanderbilt University Department of Biostatistics."
        ),
        source=SurvSet("rhc"),
        prepare=lambda t: t.assign(wtkilo1=t["wtkilo1"].where(t["wtkilo1"] > 0)),
        outcome_name="Death within 30 days",
        outcome=Within(30),
        left_out={
            "adld3p": "Daily activities, probably from a later interview: empty for most",
            **because("The output of another prognostic model", "surv2md1 aps1"),
        },
        development_rows=500,
    ),
    Recipe(
        name="icu",
        title="Intensive care admissions",
        about="A sample of the patients admitted to one intensive care unit",
        citation="The Data and Story Library, ICU data file.",
        source=RData("Stat2Data", "ICU"),
        outcome_name="Death before discharge",
        outcome=Recorded("Survive", 0),
        left_out={"ID": STUDY_NUMBER, "AgeGroup": "Repeats another column"},
    ),
    Recipe(
        name="crash",
        title="Drivers in car crashes (NASS CDS)",
        about=(
            "Adult drivers in US crashes of 1997 to 2002 from which a vehicle was towed. Crashes "
            "were sampled unequally, so the death rate is not that of all crashes"
        ),
        citation="Meyer MC, Finney T. Who wants airbags? Chance, 2005.",
        source=RData("DAAG", "nassCDS"),
        prepare=lambda t: t.query("occRole == 'driver' and ageOFocc >= 18"),
        outcome_name="Death",
        outcome=Recorded("dead", "dead"),
        left_out={
            "injSeverity": "Includes death",
            "weight": "A sampling weight, which may reflect how badly people were hurt",
            "caseid": STUDY_NUMBER,
            "occRole": "The same for everyone",
            **because("Repeats `abcat`", "airbag deploy"),
        },
        development_rows=2000,
    ),
    Recipe(
        name="burns",
        title="Burns",
        about="Patients with burns, treated by routine bathing or by body cleansing",
        citation="Ichida et al. Stat Med 12:301, 1993.",
        source=RData("KMsurv", "burn"),
        prepare=lambda t: t.rename(columns=BURN_NAMES),
        outcome_name="Staphylococcus aureus infection within 10 days",
        outcome=Within(10, time="T3", status="D3"),
        left_out={
            **because("Excision and antibiotics during follow-up", "T1 D1 T2 D2"),
            "Obs": STUDY_NUMBER,
        },
        codes=("burn_type",),
    ),
    Recipe(
        name="self-harm",
        title="Serious suicide attempts (Shandong)",
        about="People admitted to hospital after a serious suicide attempt in 2009 to 2011",
        citation=(
            "Sun J et al. Incidence and fatality of serious suicide attempts in a predominantly "
            "rural population in Shandong, China. BMJ Open, 2015."
        ),
        source=RData("Stat2Data", "SuicideChina"),
        prepare=lambda t: t.query("Hospitalised == 'yes'"),
        outcome_name="Death",
        outcome=Recorded("Died", "yes"),
        left_out={
            **because(
                "Unknown mostly in survivors, so probably completed after a death",
                "Urban Education Occupation",
            ),
            "Hospitalised": "The same for everyone",
            "Person_ID": STUDY_NUMBER,
        },
        development_rows=500,
    ),
    Recipe(
        name="covid",
        title="SARS-CoV-2 tests (Philadelphia)",
        about=(
            "Each person's first valid test at a children's hospital in 2020. The source "
            "anonymised, time-shifted and permuted the data for privacy"
        ),
        citation=(
            "Obstfeld AE. De-identified COVID-19 testing at the Children's Hospital of "
            "Philadelphia, 2020."
        ),
        source=RData("medicaldata", "covid_testing"),
        prepare=first_valid_tests,
        outcome_name="A positive test",
        outcome=Recorded("result", "positive"),
        left_out={
            "ct_result": "The measurement that gives the result",
            **because(
                "Laboratory times, known after the sample is taken", "col_rec_tat rec_ver_tat"
            ),
            **because(
                "Names a person or a place", "subject_id fake_first_name fake_last_name clinic_name"
            ),
            "pan_day": "With `age` it gives the result away, as the source was anonymised",
            "test_id": "The same for nearly everyone",
        },
        development_rows=1500,
    ),
    Recipe(
        name="low-birth-weight",
        title="Very low birth weight (Duke)",
        about=(
            "Infants of very low birth weight in 1981 to 1987, just after delivery. SurvSet keeps "
            "only those with a stay of more than 0 days"
        ),
        citation=(
            "O'Shea M et al. Prenatal events and the risk of subependymal/intraventricular "
            "haemorrhage in very low birth weight neonates. Data from hbiostat.org/data, courtesy "
            "of the Vanderbilt University Department of Biostatistics."
        ),
        source=SurvSet("vlbw"),
        prepare=with_pregnancies,
        outcome_name="Death in hospital",
        outcome=Recorded("event"),
        left_out={
            "time": "The length of stay",
            **because(
                "Measured, treated or diagnosed during the stay",
                "lowph pltct pvh ivh ipe vent pneumo pda cld",
            ),
            "birth": "The date of birth, used only to link twins",
        },
        key="pregnancy",
    ),
    Recipe(
        name="infant-pneumonia",
        title="Pneumonia in infancy (NLSY)",
        about=(
            "Newborn children in the US National Longitudinal Survey of Youth. The source does "
            "not link siblings"
        ),
        citation=(
            "Klein JP, Moeschberger ML. Survival Analysis: Techniques for Censored and Truncated "
            "Data. Springer, 1997."
        ),
        source=RData("KMsurv", "pneumon"),
        outcome_name="Admission for pneumonia within 6 months",
        outcome=Within(6, "months", time="chldage", status="hospital"),
        left_out=because("Ages reached during follow-up", "wmonth sfmonth agepn"),
        codes=("region", "race"),
    ),
)
