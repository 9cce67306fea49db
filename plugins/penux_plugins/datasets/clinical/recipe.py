"""How a public table becomes a cohort of the suite."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from penux_bench import Dataset
from penux_plugins.datasets.clinical.outcomes import Recorded, Within
from penux_plugins.datasets.clinical.sources import RData, SurvSet

SUITE = "clinical"
OUTCOME = "event"
STUDY_NUMBER = "A study number"


def because(reason: str, columns: str) -> dict[str, str]:
    """One reason for several columns, whose names are separated by spaces."""
    return dict.fromkeys(columns.split(), reason)


@dataclass(frozen=True, kw_only=True)
class Recipe:
    name: str
    title: str
    about: str
    """Who is in the cohort, and whatever was done to the data."""
    citation: str
    source: RData | SurvSet
    outcome_name: str
    outcome: Recorded | Within
    prepare: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table
    """Chooses rows and derives columns, before the outcome is made."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    codes: tuple[str, ...] = ()
    """Columns of numbers that stand for categories."""
    key: str | None = None
    """The column that joins rows which must stay on one side of a split."""
    development_rows: int | None = None

    def load(self) -> pd.DataFrame:
        table = self.prepare(self.source.read())
        # Rows with no outcome stay, so that the run counts them and says so.
        outcome = self.outcome.of(table).astype("Int64")
        predictors = table.drop(columns=[*self.left_out, *self.outcome.columns])
        return predictors.assign(**{OUTCOME: outcome}).reset_index(drop=True)

    def dataset(self, reserved: bool) -> Dataset:
        roles = {"outcome": OUTCOME, "positive": "1", "group": self.key, "categorical": self.codes}
        return Dataset(
            self.name,
            self.load,
            settings={role: value for role, value in roles.items() if value},
            about=self.about,
            credit=f"{self.citation} The table is {self.source}.",
            title=self.title,
            outcome_name=self.outcome_name,
            outcome_definition=self.outcome.definition,
            left_out=self.left_out,
            suite=SUITE,
            reserved=reserved,
            development_rows=self.development_rows,
            libraries=(self.source.library,),
            extra="suite",
        )
