"""Cohorts of the general population, and with chronic disease."""

import pandas as pd

from penux_plugins.datasets.clinical.outcomes import Recorded, Within
from penux_plugins.datasets.clinical.recipe import STUDY_NUMBER, Recipe, because
from penux_plugins.datasets.clinical.sources import RData, SurvSet

# Aids2 counts days from 1960, and its follow-up ends on 1 July 1991.
AIDS_LAST_DAY = 11_504


def followed_after_diagnosis(table: pd.DataFrame) -> pd.DataFrame:
    timed = table.assign(time=table["death"] - table["diag"], year=1960 + table["diag"] / 365.25)
    return timed[(timed["time"] > 0) & (timed["diag"] <= AIDS_LAST_DAY - 90)]


RECIPES = (
    Recipe(
        name="flchain",
        title="Free light chains (Olmsted County)",
        about="Residents aged 50 or more, when their serum was sampled",
        citation="Dispenzieri A et al. Mayo Clin Proc 87:512, 2012.",
        source=RData("survival", "flchain"),
        outcome_name="Death within 5 years",
        outcome=Within(1826, time="futime", status="death"),
        left_out={"chapter": "The cause of death"},
        development_rows=700,
    ),
    Recipe(
        name="nhefs",
        title="Smokers (NHEFS)",
        about="US smokers examined in 1971 and alive in 1982, with what was known by then",
        citation=(
            "Hernán MA, Robins JM. Causal Inference. Data from the NHANES I Epidemiologic "
            "Follow-up Study."
        ),
        source=RData("causaldata", "nhefs"),
        outcome_name="Death from 1983 to 1992",
        outcome=Recorded("death"),
        left_out={
            **because("The date of death", "yrdth modth dadth"),
            **because(STUDY_NUMBER, "seqn id"),
            **because("Repeats another column", "education older censored wt82 alcoholpy"),
            **because(
                "Describes a state, not a person",
                "birthplace hightax82 price71 price82 price71_82 tax71 tax82 tax71_82",
            ),
        },
        # In the last six, 2 stands for no answer.
        codes=(
            "marital",
            "alcoholtype",
            "hbp",
            "hbpmed",
            "diabetes",
            "pica",
            "boweltrouble",
            "birthcontrol",
        ),
        development_rows=400,
    ),
    Recipe(
        name="dialysis",
        title="Haemodialysis (Rio de Janeiro)",
        about=(
            "Patients who began haemodialysis at one of 67 centres, at least 6 months before the "
            "study ended"
        ),
        citation=(
            "Sá Carvalho M et al. Survival of hemodialysis patients: modeling differences in risk "
            "of dialysis centers. Int J Qual Health Care, 2003."
        ),
        source=SurvSet("Dialysis"),
        prepare=lambda t: t.query("begin <= 38"),
        outcome_name="Death within 6 months",
        outcome=Within(6, "months"),
        codes=("center",),
        development_rows=800,
    ),
    Recipe(
        name="kidney-transplant",
        title="Kidney transplants (DIVAT)",
        about=(
            "French recipients of a kidney in 2000 to 2009. Those of 2010 were followed for under "
            "a year"
        ),
        citation=(
            "Le Borgne F et al. Standardized and weighted time-dependent ROC curves. Stat Methods "
            "Med Res 27:3397, 2018."
        ),
        source=SurvSet("dataDIVAT3"),
        prepare=lambda t: t.query("year_tx <= 2009"),
        outcome_name="Death within 1 year",
        outcome=Within(365),
    ),
    Recipe(
        name="pbc",
        title="Primary biliary cholangitis (Mayo)",
        about="Patients referred in 1974 to 1984, in or beside a trial of D-penicillamine",
        citation=(
            "Therneau T, Grambsch P. Modeling Survival Data: Extending the Cox Model. Springer, "
            "2000."
        ),
        source=RData("survival", "pbc"),
        outcome_name="Death within 2 years",
        outcome=Within(730, status="status", event=2),
        left_out={"id": STUDY_NUMBER},
    ),
    Recipe(
        name="hiv-trial",
        title="HIV infection (ACTG 320)",
        about="Patients in a trial of indinavir, at enrolment",
        citation=(
            "Hosmer DW, Lemeshow S, May S. Applied Survival Analysis, 2nd edition. Wiley, 2008."
        ),
        source=SurvSet("actg"),
        outcome_name="AIDS or death within 120 days",
        outcome=Within(120),
        left_out={"txgrp": "Repeats `tx` for nearly everyone"},
        codes=("raceth", "ivdrug"),
    ),
    Recipe(
        name="aids",
        title="AIDS (Australia)",
        about=(
            "Patients diagnosed while alive, at least 90 days before July 1991. The source "
            "jittered the data slightly for privacy"
        ),
        citation=(
            "Solomon PJ and the Australian National Centre in HIV Epidemiology and Clinical "
            "Research, in Venables WN, Ripley BD. Modern Applied Statistics with S. Springer, "
            "2002."
        ),
        source=RData("MASS", "Aids2"),
        prepare=followed_after_diagnosis,
        outcome_name="Death within 90 days",
        outcome=Within(90, status="status", event="D"),
        left_out={
            "death": "The date of death or last contact, which gives `time`",
            "diag": "The date of diagnosis, kept as `year`",
        },
        development_rows=700,
    ),
    Recipe(
        name="alzheimers",
        title="Early Alzheimer's disease, spinal fluid",
        about=(
            "People with mild impairment and healthy controls. The source gives the measurements, "
            "and age, on transformed scales"
        ),
        citation=(
            "Craig-Schapiro R et al. Multiplexed immunoassay panel identifies novel CSF "
            "biomarkers for Alzheimer's disease diagnosis and prognosis. PLoS ONE, 2011."
        ),
        source=RData("modeldata", "ad_data"),
        outcome_name="Cognitive impairment",
        outcome=Recorded("Class", "Impaired"),
    ),
    Recipe(
        name="parkinsons",
        title="Parkinson's disease, voice",
        about=(
            "Patients and healthy controls in Istanbul. The source averages each person's "
            "three recordings. Its `tqwt_` wavelet measures are left out, to save time"
        ),
        citation=(
            "Sakar CO et al. A comparative analysis of speech signal processing algorithms for "
            "Parkinson's disease classification. Appl Soft Comput, 2019."
        ),
        source=RData("modeldata", "pd_speech"),
        prepare=lambda t: t.drop(columns=t.filter(like="tqwt_").columns),
        outcome_name="Parkinson's disease",
        outcome=Recorded("class", "PD"),
    ),
)
