"""Cohorts with cancer."""

import pandas as pd

from penux_plugins.datasets.clinical.outcomes import Within
from penux_plugins.datasets.clinical.recipe import STUDY_NUMBER, Recipe, because
from penux_plugins.datasets.clinical.sources import RData, SurvSet

CHOP_PATIENTS = 181
PROBES = 300


def most_variable_probes(table: pd.DataFrame) -> pd.DataFrame:
    """SurvSet puts a second cohort, treated otherwise, below the first."""
    first = table.head(CHOP_PATIENTS)
    probes = first.drop(columns=["time", "event"]).var().nlargest(PROBES).index
    return first[["time", "event", *probes]]


RECIPES = (
    Recipe(
        name="rotterdam",
        title="Breast cancer (Rotterdam)",
        about="Patients of the Rotterdam tumour bank, at surgery for primary breast cancer",
        citation=(
            "Royston P, Altman DG. External validation of a Cox prognostic model: principles and "
            "methods. BMC Med Res Methodol, 2013."
        ),
        source=RData("survival", "rotterdam"),
        outcome_name="Relapse within 2 years",
        outcome=Within(730, time="rtime", status="recur"),
        left_out={**because("A later outcome", "death dtime"), "pid": STUDY_NUMBER},
        development_rows=500,
    ),
    Recipe(
        name="nwtco",
        title="Wilms' tumour (NWTS)",
        about="Children in the third and fourth National Wilms' Tumor Studies",
        citation=(
            "Breslow NE, Chatterjee N. Design and analysis of two-phase studies with binary "
            "outcome applied to Wilms tumour prognosis. Appl Stat, 1999."
        ),
        source=RData("survival", "nwtco"),
        outcome_name="Relapse within 2 years",
        outcome=Within(730, time="edrel", status="rel"),
        left_out={"in.subcohort": "Drawn later, for an analysis", "seqno": STUDY_NUMBER},
        development_rows=600,
    ),
    Recipe(
        name="colon",
        title="Colon cancer after resection",
        about=(
            "Patients in a trial of adjuvant levamisole and fluorouracil, by their record of "
            "recurrence"
        ),
        citation=(
            "Moertel CG et al. Levamisole and fluorouracil for adjuvant therapy of resected colon "
            "carcinoma. N Engl J Med, 1990."
        ),
        source=RData("survival", "colon"),
        prepare=lambda t: t.query("etype == 1"),
        outcome_name="Recurrence within 1 year",
        outcome=Within(365, status="status"),
        left_out={"id": STUDY_NUMBER, **because("The same for everyone", "study etype")},
    ),
    Recipe(
        name="lymphoma",
        title="Large B-cell lymphoma, gene expression",
        about=(
            f"Patients treated with CHOP. Of 3,833 probes, the {PROBES} that vary most are kept, "
            "without regard to the outcome"
        ),
        citation=(
            "Lenz G et al. Stromal gene signatures in large-B-cell lymphomas. N Engl J Med, 2008."
        ),
        source=SurvSet("chop"),
        prepare=most_variable_probes,
        outcome_name="Death within 2 years",
        outcome=Within(2, "years"),
    ),
)
