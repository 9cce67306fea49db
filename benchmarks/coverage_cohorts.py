"""The simulated populations behind the coverage benchmark."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

SIGNAL = np.array([0.8, -0.6, 0.4, 0.3])
SHARED_BY_ADMISSIONS = 0.7


@dataclass(frozen=True)
class Scenario:
    """Two halves of columns, `a*` and `b*`, that predict the outcome equally well."""

    patients: int
    columns: int
    strength: float
    intercept: float
    readmission: float = 0.0
    """The chance that an admission is followed by another."""
    settings: dict[str, Any] = field(default_factory=dict)

    def draw(self, patients: int, rng: np.random.Generator) -> pd.DataFrame:
        patient = np.repeat(np.arange(patients), rng.geometric(1 - self.readmission, patients))

        def normal(columns: int) -> np.ndarray:
            lasting = rng.normal(size=(patients, columns))[patient]
            if not self.readmission:
                return lasting
            passing = rng.normal(size=lasting.shape)
            return SHARED_BY_ADMISSIONS**0.5 * lasting + (1 - SHARED_BY_ADMISSIONS) ** 0.5 * passing

        frailty = rng.normal(size=patients)[patient] * (1.5 if self.readmission else 0)
        log_odds, halves = self.intercept + frailty, []
        for half in "ab":
            labs = 0.9 * normal(self.columns // 2) + 0.45 * normal(1)
            # A step and an interaction give the trees something that the linear model lacks.
            bent = 0.8 * (labs[:, 4] > 0.8) + 0.4 * labs[:, 0] * labs[:, 1]
            log_odds = log_odds + self.strength * (labs[:, : len(SIGNAL)] @ SIGNAL + bent)
            labs[:, ::3] = np.exp(0.5 * labs[:, ::3])
            halves.append(pd.DataFrame(labs).add_prefix(half))
        y = (rng.random(len(patient)) < expit(log_odds)).astype(int)
        return pd.concat([*halves, pd.DataFrame({"y": y, "patient": patient})], axis=1)


HALVES = {"feature_sets": {"a": ["a*"], "b": ["b*"]}, "trials": 1}
SCENARIOS = {
    "small": Scenario(200, 10, 1.0, -2.85),
    "weak": Scenario(500, 10, 0.3, -2.25),
    "strong": Scenario(500, 10, 2.2, -5.9),
    "wide": Scenario(200, 100, 1.3, -3.15),
    "readmitted": Scenario(250, 10, 1.1, -3.9, readmission=0.5),
    "equals": Scenario(300, 10, 1.3, -3.4, settings=HALVES),
}
