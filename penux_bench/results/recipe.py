"""What a run stores about its locked models: enough to fit them again with no pickle."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from penux_bench.data.cohort import NO_KEY, Cohort, Column
from penux_bench.model.decisions import Decision
from penux_bench.plugin_api.metric import AUC
from penux_bench.plugin_api.model import Scaling
from penux_bench.plugin_api.registry import Registry
from penux_bench.results.formulas import Lines, with_lines

FOLDER = "private/locked"
RECIPE = f"{FOLDER}/recipe.json"
RESERVE = f"{FOLDER}/reserve.json"
"""Apart from the recipe, since it is several times as long and seldom read."""
ROWS = f"{FOLDER}/development.parquet"
SCRAMBLED = f"{FOLDER}/scrambled.parquet"
"""In place of `ROWS`, for a model that was pickled."""


class Member(BaseModel):
    """One pipeline, fitted on all development rows."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    model: str
    imbalance: str
    imbalance_version: int = 0
    """How many former resamples the handler had when this was locked."""
    imputer: str | None = None
    """None for the recipe's own."""
    scaling: Scaling | None = None
    """Its model's own when it was locked, which may since have changed."""
    selectors: list[str]
    feature_set: str | None
    columns: list[int]
    """The predictors that it was offered or, under a limit on their number, those chosen."""
    kept: list[int] | None
    """The columns of the imputed table that its selectors kept."""
    params: dict[str, Any]
    tuned_params: dict[str, Any] = {}
    """The quicker settings that tuning tried, for refits that only measure a spread."""
    pickle: str = ""
    """The SHA-256 of the fitted pipeline, which also names its file. Empty if there is none."""
    formula: str = ""
    """Likewise for its formula, which then gives its risks."""
    given: list[int] | None = None
    """The columns that it was fitted to. Its formula leaves out any that have no weight."""
    check: list[float] = []
    """Its output on the first development rows, to test a later copy against."""
    background: list[float] = []
    """Its output on the background rows of contributions, where working that out takes long."""
    images: str | None = None
    """For a model of images, the extractor that reads them."""
    checkpoint: str | None = None
    """The SHA-256 of the model's pretrained weights, which also names their file."""
    best_of_model: bool = True
    """False if it is locked only as the reference, or as the best of its feature set."""
    on_demand: bool = False
    """The run tuned it, but left it to be fitted when it is asked for."""


class Reserved(BaseModel):
    """A pipeline that finished, and that the run did not lock."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    member: Member
    decision: Decision


class Reserve(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    pipelines: dict[str, Reserved]


class Imaging(BaseModel):
    image: str
    mask: str | None
    pixel_size: float | None
    """If one was stated for every image."""
    pixel_column: Column | None = None
    usual_pixel_size: float | None = None
    """The median of `pixel_column`."""
    options: dict[str, dict[str, Any]]
    weights: dict[str, str]
    """These two are by extractor: its options, and the SHA-256 of its weights."""
    contents: list[str]
    """The hashes of development's images: of their pixels, and of their files."""


class Score(BaseModel):
    """A clinical score, with the calibrator and threshold that development gave it."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    column: str
    graded: bool
    """Its values are the ranks of grades such as 4a, which another table may rank otherwise."""
    fill: float
    sign: int
    decision: Decision

    def risk(self, values: pd.Series) -> np.ndarray:
        output = self.sign * values.fillna(self.fill).to_numpy(float)
        return self.decision.risk(dict.fromkeys(self.decision.members, output))


class Recipe(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    columns: list[Column]
    outcome: str
    event_values: list[str]
    other_values: list[str]
    outcome_gaps: list[str]
    group: str | None
    site: str | None
    salt: str
    imputer: str
    scaling: Scaling | None
    discreet_scaling: bool = False
    seed: int
    fit: str
    """The name from which the final fit drew its seeds."""
    reference: str | None
    recommended: str = "auto"
    members: dict[str, Member]
    decisions: dict[str, Decision]
    """By leaderboard row: the members, their calibrators and the threshold."""
    scores: dict[str, Score] = {}
    lines: dict[str, Lines] = {}
    """For those of the decisions and scores that need no calibrator's plugin."""
    subgroups: dict[str, dict[str, float]] = {}
    """For a column that was cut into thirds, each label's upper end."""
    missing: tuple[tuple[str, str], ...] = ()
    imaging: Imaging | None = None
    rank_by: str = AUC
    """The metric that chose these models, and that ranks them on new patients."""
    removed_columns: list[int] = []
    """Places that the pickles of format 1 count among the columns, and this recipe does not."""

    @property
    def numeric_inputs(self) -> list[str]:
        size = self.imaging and self.imaging.pixel_column
        return [c.name for c in (*self.columns, size) if c and c.levels is None]

    @property
    def inputs(self) -> list[str]:
        """The columns of a new table that the models may read."""
        images = [self.imaging.image, self.imaging.mask] if self.imaging else []
        names = [*(column.name for column in self.columns), *self.numeric_inputs, *images]
        return [name for name in dict.fromkeys(names) if name]

    def imputer_of(self, member: Member) -> str:
        return member.imputer or self.imputer

    def attach_calibrators(self, registry: Callable[[], Registry]) -> None:
        """A stored recipe has only their names and values."""

        def attached(name: str, decision: Decision) -> Decision:
            lines = self.lines.get(name)
            return with_lines(decision, lines) if lines else decision.with_plugins(registry())

        self.decisions = {name: attached(name, each) for name, each in self.decisions.items()}
        for name, score in self.scores.items():
            score.decision = attached(name, score.decision)

    def score_risks(self, values: pd.DataFrame) -> dict[str, np.ndarray]:
        return {n: s.risk(values[s.column]) for n, s in self.scores.items() if s.column in values}

    def hashed(self, keys: pd.Series) -> np.ndarray:
        """Keys are only ever compared, so the run need not hold a name or a hospital number."""
        hashes = [
            hashlib.sha256(f"{self.salt}{key}".encode()).hexdigest()[:24] if key else NO_KEY
            for key in keys.fillna("")
        ]
        return np.array(hashes, object)


def stored_rows(cohort: Cohort) -> pd.DataFrame:
    others = {"y": cohort.y, "patient": cohort.patient, "key": cohort.key, "row": cohort.rows}
    others["person"] = cohort.person
    return pd.concat([pd.DataFrame(cohort.X).add_prefix("x"), pd.DataFrame(others)], axis=1)


def read_rows(table: pd.DataFrame, recipe: Recipe) -> Cohort:
    y, patient, key, rows = (table[name].to_numpy() for name in ("y", "patient", "key", "row"))
    X = table.filter(regex=r"^x\d+$").to_numpy(float)
    if X.shape[1] != len(recipe.columns):
        X = np.delete(X, recipe.removed_columns, axis=1)
    linked = table.get("person", table["patient"]).to_numpy()
    columns = tuple(recipe.columns)
    return Cohort(np.ascontiguousarray(X), columns, y, patient, rows, key, linked=linked)
