"""Cohorts that ship with penux-bench, and those of the suite `clinical`."""

from pathlib import Path

import pandas as pd

from penux_bench import Dataset, hookimpl
from penux_plugins.datasets import clinical
from penux_plugins.datasets.clinical.recipe import STUDY_NUMBER, SUITE
from penux_plugins.datasets.pancreatitis import COMPLICATIONS, simulate

ERCP = Path(__file__).with_name("post_ercp")
ERCP_LEFT_OUT = {"bleed": "Known only after the procedure", "id": STUDY_NUMBER}


def post_ercp() -> pd.DataFrame:
    return pd.read_csv(ERCP / "indo_rct.csv").drop(columns=list(ERCP_LEFT_OUT))


def breast_cancer() -> pd.DataFrame:
    from sklearn.datasets import load_breast_cancer

    bunch = load_breast_cancer(as_frame=True)
    return bunch.data.assign(diagnosis=bunch.target_names[bunch.target])


@hookimpl
def register_datasets() -> list[Dataset]:
    return [
        Dataset(
            "post-ercp",
            post_ercp,
            settings={"outcome": "outcome", "positive": "1_yes"},
            about="Pancreatitis after ERCP in 602 patients of a randomised trial",
            credit=(
                "Elmunzer BJ et al. A randomized trial of rectal indomethacin to prevent post-ERCP "
                "pancreatitis. N Engl J Med, 2012. From the R package medicaldata by Peter Higgins "
                "(MIT licence)."
            ),
            title="Pancreatitis after ERCP",
            outcome_name="Pancreatitis after ERCP",
            outcome_definition="`outcome` is 1_yes.",
            dictionary=ERCP / "dictionary.csv",
            left_out=ERCP_LEFT_OUT,
            suite=SUITE,
        ),
        Dataset(
            "breast-cancer",
            breast_cancer,
            settings={"outcome": "diagnosis", "positive": "malignant"},
            about="Malignancy in 569 fine-needle aspirates of breast masses",
            credit=(
                "Wolberg WH, Street WN, Mangasarian OL. Breast Cancer Wisconsin (Diagnostic), UCI "
                "Machine Learning Repository, as scikit-learn ships it."
            ),
            title="Breast masses (Wisconsin)",
            outcome_name="Malignancy",
        ),
        Dataset(
            "simulated-pancreatitis",
            simulate,
            settings={
                "outcome": "event",
                "positive": "1",
                "time": "year",
                "site": "site",
                "other_outcomes": tuple(COMPLICATIONS),
            },
            about="Simulated patients with acute pancreatitis, of whom 12.5% have the event",
            credit="Simulated from published summary statistics. No row is a real patient.",
            simulated=True,
            title="Simulated acute pancreatitis",
        ),
        *clinical.datasets(),
    ]
