"""A simulated cohort with acute pancreatitis. No row is a real patient.

The twelve variables in `SHARES`, `SKEWED` and `NORMAL` follow published summaries for patients
without and with a pseudocyst. All else is invented, so that every kind of column is present.
"""

import numpy as np
import pandas as pd

PREVALENCE = 0.125
# Each pair is (without, with) the event.
SHARES = {
    "diabetes": (0.18, 0.41),
    "earlier_pancreatitis": (0.19, 0.30),
    "biliary_surgery": (0.07, 0.20),
}
# Median and interquartile width, drawn as log-normal, then the decimals.
SKEWED = {
    "age": ((43, 26), (40, 20), 0),
    "calcium": ((2.21, 0.32), (1.91, 0.33), 2),
    "urea": ((4.4, 2.5), (5.5, 2.65), 1),
    "d_dimer": ((2.64, 1.94), (4.18, 1.25), 2),
    "crp": ((106.7, 98.8), (107.5, 94.7), 1),
    "glucose": ((7.94, 5.42), (9.52, 6.77), 2),
    "ldh": ((310, 130), (341, 100), 0),
}
# Mean and standard deviation.
NORMAL = {"albumin": ((38.4, 5.7), (35.3, 4.9)), "haemoglobin": ((141.8, 23.7), (140.2, 26.0))}
LABS = [name for name in (*SKEWED, *NORMAL) if name != "age"]
# The summaries give no correlations. Labs load on one severity, in the direction of illness.
LOADINGS = {"calcium": -0.5, "albumin": -0.5, "urea": 0.5, "d_dimer": 0.5, "ldh": 0.5}
COMPLICATIONS = {"organ_failure": (0.10, 0.32), "death": (0.02, 0.08)}
CAUSES = {"biliary": 0.45, "lipids": 0.25, "alcohol": 0.2, "other": 0.1}
UPPER_QUARTILE = 0.6745


def simulate(rows: int = 1184, seed: int = 0, gaps: float = 0.0, noise: int = 0) -> pd.DataFrame:
    """`gaps` is the share of lab values left empty, and `noise` a number of unrelated columns."""
    if rows < 1 or noise < 0 or not 0 <= gaps < 1:
        raise ValueError("rows must be at least 1, noise at least 0, and gaps from 0 to below 1")
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) < round(PREVALENCE * rows)).astype(int)
    severity = rng.normal(size=rows)

    def deviate(name: str) -> np.ndarray:
        loading = LOADINGS.get(name, 0)
        return loading * severity + np.sqrt(1 - loading**2) * rng.normal(size=rows)

    def happens(shares: tuple[float, float]) -> np.ndarray:
        return np.where(rng.random(rows) < np.take(shares, y), "yes", "no")

    male = rng.random(rows) < 0.6
    height, bmi = rng.normal(160 + 12 * male, 6.5).round(), 25 * rng.lognormal(0, 0.15, rows)
    weight = (bmi * (height / 100) ** 2).round()
    table = {
        "year": rng.integers(2019, 2025, rows),
        "site": rng.choice(["North", "Central", "South"], rows, p=[0.3, 0.5, 0.2]),
        "sex": np.where(male, "male", "female"),
        "height": height,
        "weight": weight,
        "bmi": (weight / (height / 100) ** 2).round(1),
        "cause": rng.choice(list(CAUSES), rows, p=list(CAUSES.values())),
        **{name: happens(shares) for name, shares in SHARES.items()},
    }
    for name, (without, with_event, decimals) in SKEWED.items():
        median, width = np.array([without, with_event])[y].T
        spread = np.arcsinh(width / (2 * median)) / UPPER_QUARTILE
        table[name] = (median * np.exp(spread * deviate(name))).round(decimals)
    for name, sides in NORMAL.items():
        mean, deviation = np.array(sides)[y].T
        table[name] = (mean + deviation * deviate(name)).round(1)
    table["age"] = table["age"].clip(18, 95)
    last = {name: happens(shares) for name, shares in COMPLICATIONS.items()} | {"event": y}
    for name in LABS:
        table[name][rng.random(rows) < gaps] = np.nan
    table |= {f"noise_{j + 1}": rng.normal(size=rows).round(3) for j in range(noise)}
    return pd.DataFrame(table | last)
