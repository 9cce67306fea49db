"""The simulated populations behind the coverage benchmark."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

SIGNAL = np.array([0.8, -0.6, 0.4, 0.3])
SHARED_BY_ADMISSIONS = 0.7
# Sites differ by this standard deviation in their log-odds, their assays and their log strength.
BETWEEN_SITES = 0.3


@dataclass(frozen=True)
class Scenario:
    """Two halves of columns, `a*` and `b*`, that predict the outcome equally well."""

    patients: int
    columns: int
    strength: float
    intercept: float
    readmission: float = 0.0
    """The chance that an admission is followed by another."""
    site_size: int = 0
    """Patients at each site, if there are sites. Every draw brings new ones."""
    settings: dict[str, Any] = field(default_factory=dict)

    def draw(self, patients: int, rng: np.random.Generator) -> pd.DataFrame:
        patient = np.repeat(np.arange(patients), rng.geometric(1 - self.readmission, patients))
        site = patient // (self.site_size or patients)

        def by_site(columns: int) -> np.ndarray:
            spread = BETWEEN_SITES if self.site_size else 0
            return rng.normal(0, spread, (site[-1] + 1, columns))[site]

        def normal(columns: int) -> np.ndarray:
            lasting = rng.normal(size=(patients, columns))[patient]
            if not self.readmission:
                return lasting
            passing = rng.normal(size=lasting.shape)
            return SHARED_BY_ADMISSIONS**0.5 * lasting + (1 - SHARED_BY_ADMISSIONS) ** 0.5 * passing

        frailty = rng.normal(size=patients)[patient] * (1.5 if self.readmission else 0)
        log_odds, halves = self.intercept + frailty + by_site(1)[:, 0], []
        strength = self.strength * np.exp(by_site(1)[:, 0])
        for half in "ab":
            labs = 0.9 * normal(self.columns // 2) + 0.45 * normal(1)
            # A step and an interaction give the trees something that the linear model lacks.
            bent = 0.8 * (labs[:, 4] > 0.8) + 0.4 * labs[:, 0] * labs[:, 1]
            log_odds = log_odds + strength * (labs[:, : len(SIGNAL)] @ SIGNAL + bent)
            labs += by_site(labs.shape[1])
            labs[:, ::3] = np.exp(0.5 * labs[:, ::3])
            halves.append(pd.DataFrame(labs).add_prefix(half))
        y = (rng.random(len(patient)) < expit(log_odds)).astype(int)
        roles = {"y": y, "patient": patient} | ({"site": site} if self.site_size else {})
        return pd.concat([*halves, pd.DataFrame(roles)], axis=1)


HALVES = {"feature_sets": {"a": ["a*"], "b": ["b*"]}, "trials": 1}
BY_SITE = {"site": "site", "splitter": "site"}
HANDLERS = {"imbalance": ["none", "smote", "downsample"], "trials": 1}
SCENARIOS = {
    "small": Scenario(200, 10, 1.0, -2.85),
    "weak": Scenario(500, 10, 0.3, -2.25),
    "strong": Scenario(500, 10, 2.2, -5.9),
    "wide": Scenario(200, 100, 1.3, -3.15),
    "readmitted": Scenario(250, 10, 1.1, -3.9, readmission=0.5),
    "sites": Scenario(600, 10, 1.0, -2.85, site_size=100, settings=BY_SITE),
    "handlers": Scenario(400, 10, 1.0, -3.2, settings=HANDLERS),
    "repeated": Scenario(300, 10, 1.0, -2.85, settings={"repeats": 3, "trials": 1}),
    "equals": Scenario(300, 10, 1.3, -3.4, settings=HALVES),
}
