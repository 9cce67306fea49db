"""What a run stores about its locked models: enough to fit them again with no pickle."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from penux_bench.data.cohort import Column
from penux_bench.model.decisions import Decision
from penux_bench.plugin_api.model import Scaling

FOLDER = "private/locked"
RECIPE = f"{FOLDER}/recipe.json"
ROWS = f"{FOLDER}/development.parquet"
SCRAMBLED = f"{FOLDER}/scrambled.parquet"
"""In place of `ROWS`, for a model that was pickled."""
NO_KEY = ""


class Member(BaseModel):
    """One pipeline, fitted on all development rows."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    model: str
    imbalance: str
    imbalance_version: int = 0
    """How many former resamples the handler had when this was locked."""
    selectors: list[str]
    feature_set: str | None
    columns: list[int]
    """The predictors that it was offered."""
    kept: list[int] | None
    """The columns of the imputed table that its selectors kept."""
    params: dict[str, Any]
    pickle: str
    """The SHA-256 of the fitted pipeline, which also names its file."""
    check: list[float]
    """Its output on the first development rows, to test a later copy against."""
    images: str | None = None
    """For a model of images, the extractor that reads them."""
    best_of_model: bool = True
    """False if it is locked only as the reference, or as the best of its feature set."""


class Imaging(BaseModel):
    mask: str | None
    pixel_size: float | None
    """If one was stated for every image."""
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
    seed: int
    fit: str
    """The name from which the final fit drew its seeds."""
    reference: str | None
    members: dict[str, Member]
    decisions: dict[str, Decision]
    """By leaderboard row: the members, their calibrators and the threshold."""
    scores: dict[str, Score] = {}
    subgroups: dict[str, dict[str, float]] = {}
    """For a column that was cut into thirds, each label's upper end."""
    missing: tuple[tuple[str, str], ...] = ()
    imaging: Imaging | None = None

    def score_risks(self, values: pd.DataFrame) -> dict[str, np.ndarray]:
        return {n: s.risk(values[s.column]) for n, s in self.scores.items() if s.column in values}

    def hashed(self, keys: pd.Series) -> np.ndarray:
        """Keys are only ever compared, so the run need not hold a name or a hospital number."""
        hashes = [
            hashlib.sha256(f"{self.salt}{key}".encode()).hexdigest()[:24] if key else NO_KEY
            for key in keys.fillna("")
        ]
        return np.array(hashes, object)


@dataclass(frozen=True)
class Rows:
    """Encoded rows with their outcomes. A column that a new table lacks is all gaps."""

    X: np.ndarray
    y: np.ndarray
    patient: np.ndarray
    key: np.ndarray
    """Hashed patient keys, or `NO_KEY`."""
    row: np.ndarray
    """Positions in the source."""

    def __len__(self) -> int:
        return len(self.y)

    def take(self, chosen: np.ndarray) -> "Rows":
        return Rows(*(values[chosen] for values in vars(self).values()))

    @classmethod
    def joined(cls, parts: "list[Rows]") -> "Rows":
        """Different parts hold different patients."""
        joined = {name: np.concatenate([vars(p)[name] for p in parts]) for name in vars(parts[0])}
        part = np.repeat(np.arange(len(parts)), [len(p) for p in parts])
        joined["patient"] = pd.factorize(joined["patient"] * len(parts) + part)[0]
        return cls(**joined)

    def table(self) -> pd.DataFrame:
        others = {name: values for name, values in vars(self).items() if name != "X"}
        return pd.concat([pd.DataFrame(self.X).add_prefix("x"), pd.DataFrame(others)], axis=1)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Rows":
        others = {name: table[name].to_numpy() for name in ("y", "patient", "key", "row")}
        return cls(np.ascontiguousarray(table.drop(columns=list(others)), float), **others)
