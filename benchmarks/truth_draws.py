"""Small development sets from large cohorts, each with the patients that it leaves over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cohorts import rows_of
from penux_bench import Dataset
from penux_bench.digests import digest, seed_from
from penux_bench.plugin_api.registry import discover


def large_cohorts() -> dict[str, Dataset]:
    found = discover().all(Dataset)
    return {each.name: each for each in found if each.development_rows and not each.simulated}


@dataclass(frozen=True)
class Draw:
    dataset: Dataset
    number: int
    development: pd.DataFrame
    leftover: pd.DataFrame

    @cached_property
    def key(self) -> str:
        """Covers every cell on both sides, and the columns' roles."""
        sides = self.development.to_csv(), self.leftover.to_csv()
        return digest(sides, dict(self.dataset.settings))


def patients(dataset: Dataset, table: pd.DataFrame) -> np.ndarray:
    """Each row's patient, numbered from 0."""
    key = dataset.settings.get("group")
    return pd.factorize(table[key], use_na_sentinel=False)[0] if key else np.arange(len(table))


def draw(dataset: Dataset, number: int, seed: int = 0) -> Draw:
    """Whole patients at random. Fixing the share of events would make PPV and NPV too steady."""
    table, rng = rows_of(dataset), np.random.default_rng(seed_from(dataset.name, number, seed))
    patient = patients(dataset, table)
    order = rng.permutation(patient.max() + 1)
    fits = np.bincount(patient)[order].cumsum() <= dataset.development_rows
    chosen = np.isin(patient, order[fits])
    return Draw(dataset, number, table[chosen], table[~chosen])
