"""Stored results that stand beside a run's own."""

from collections.abc import Mapping
from dataclasses import dataclass

from pandas import DataFrame


@dataclass(frozen=True)
class Standing:
    tables: Mapping[str, DataFrame]
    """The run's `EVIDENCE` tables, with the rows of the stored pipelines added."""
    stored: frozenset[str]
    """Those pipelines."""
    origins: list[str]
    """Sentences that give the command and the versions behind them."""
