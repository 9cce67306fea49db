"""The long table of predictions as aligned arrays: one entry for each row in each repeat."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

# A small site can be all on one side of a threshold by chance, so fewer rows do not count.
ONE_SIDED_SHARE = 0.1
# Dealing keeps a patient's rows together, so it leaves folds this many rows, or this share, apart.
EVEN_ROWS, EVEN_SHARE = 2, 0.05


def _runs(labels: np.ndarray) -> list[slice]:
    edges = [0, *(np.flatnonzero(np.diff(labels)) + 1), len(labels)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]


def distinct(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


@dataclass(frozen=True)
class Sample:
    """What all pipelines share. Entries are in order of repeat, fold and row."""

    row: np.ndarray
    repeat: np.ndarray
    fold: np.ndarray
    y: np.ndarray
    patient: np.ndarray
    """Codes from 0."""
    test_share: float
    frozen: bool
    """One model scored every row, so that only the choice of patients is uncertain."""
    whole: Sample | None = None
    """What this is a subgroup of."""

    def subset(self, chosen: np.ndarray) -> Sample:
        patient = pd.factorize(self.patient[chosen])[0]
        kept = (values[chosen] for values in (self.row, self.repeat, self.fold, self.y))
        row, repeat, fold, y = kept
        design = self.test_share, self.frozen, self.whole or self
        return Sample(row, repeat, fold, _read_only(y), patient, *design)

    @cached_property
    def is_dealt(self) -> bool:
        """The folds are even in both outcomes, as stratified dealing leaves them. Sites are not."""
        if self.whole:
            return self.whole.is_dealt
        counts = (np.bincount(self.split, side) for side in (self.event, ~self.event))
        return all(np.ptp(each) <= max(EVEN_ROWS, EVEN_SHARE * each.mean()) for each in counts)

    @cached_property
    def split(self) -> np.ndarray:
        """Numbers each fold of each repeat, from 0."""
        starts = np.diff(self.repeat, prepend=self.repeat[:1]) != 0
        return np.cumsum(starts | (np.diff(self.fold, prepend=self.fold[:1]) != 0))

    @cached_property
    def splits(self) -> list[slice]:
        return _runs(self.split)

    @cached_property
    def repeats(self) -> list[slice]:
        return _runs(self.repeat)

    @cached_property
    def unit(self) -> np.ndarray:
        """Numbers each patient within each repeat."""
        lengths = [part.stop - part.start for part in self.repeats]
        return self.patient + self.patients * np.repeat(np.arange(len(lengths)), lengths)

    @cached_property
    def event(self) -> np.ndarray:
        return _read_only(self.y == 1)

    @cached_property
    def n(self) -> int:
        return distinct(self.row)

    @cached_property
    def events(self) -> int:
        return distinct(self.row[self.event])

    @cached_property
    def patients(self) -> int:
        return distinct(self.patient)

    @cached_property
    def class_patients(self) -> tuple[int, int]:
        """Patients with an event, and patients with a row that has none."""
        return distinct(self.patient[self.event]), distinct(self.patient[~self.event])

    @property
    def weight(self) -> float:
        """The rows that one entry counts for: repeats are not extra patients."""
        return self.n / len(self.y)


@dataclass(frozen=True)
class Predicted:
    """One pipeline's output for each entry of a sample."""

    risk: np.ndarray
    threshold: np.ndarray
    raw_risk: np.ndarray
    extremes: tuple[float, ...] = ()
    """Infinite thresholds that a refitted model may act as if it had: see `_extremes`."""
    slack: tuple[float, ...] = ()
    """Two offsets to the threshold, between which a refitted model acts: see `_slack`."""

    def subset(self, chosen: np.ndarray) -> Predicted:
        outputs = self.risk, self.threshold, self.raw_risk
        risk, threshold, raw_risk = (_read_only(values[chosen]) for values in outputs)
        return Predicted(risk, threshold, raw_risk, self.extremes, self.slack)

    def locked(self, sample: Sample) -> np.ndarray:
        """Each fold's threshold."""
        return self.threshold[[part.start for part in sample.splits]]

    @cached_property
    def alert(self) -> np.ndarray:
        return _read_only(self.risk >= self.threshold)

    @cached_property
    def is_probability(self) -> bool:
        return bool(self.risk.min() >= 0 and self.risk.max() <= 1)

    @property
    def has_raw_risk(self) -> bool:
        return bool(np.isfinite(self.raw_risk).all())


def _read_only(values: np.ndarray) -> np.ndarray:
    # Metric plugins get these arrays, and one that sorted in place would spoil every later figure.
    values.setflags(write=False)
    return values


def _extremes(sample: Sample, one: Predicted) -> tuple[float, ...]:
    """A fold's model that alerts no one, or everyone, at a fixed threshold shows that the final
    model may too. A threshold chosen from the data always lies among the risks."""
    if sample.frozen or np.ptp(one.threshold):
        return ()
    alerts, sizes = np.bincount(sample.split, one.alert), np.bincount(sample.split)
    sides = {np.inf: alerts == 0, -np.inf: alerts == sizes}
    least = ONE_SIDED_SHARE * sizes.sum()
    return tuple(cut for cut, folds in sides.items() if sizes[folds].sum() >= least)


def _slack(sample: Sample, one: Predicted) -> tuple[float, ...]:
    """A refit calibrates itself on the same few events, so it alerts a somewhat different share
    of patients. These offsets move that share by 1 / sqrt(events) each way, on the probit scale."""
    if sample.frozen:
        return ()
    reach = np.array([-1, 1]) / np.sqrt(max(min(sample.class_patients), 1))
    spared = ndtr(ndtri(1 - one.alert.mean()) + reach)
    return tuple(np.quantile(one.risk - one.threshold, spared, method="inverted_cdf").tolist())


def unpack(
    predictions: pd.DataFrame, patient: pd.Series, test_share: float
) -> tuple[Sample, dict[str, Predicted]]:
    row, repeat, fold, y = (
        predictions[name].to_numpy(np.int64) for name in ("row", "repeat", "fold", "outcome")
    )
    outputs = [predictions[name].to_numpy(float) for name in ("risk", "threshold", "raw_risk")]
    key = (repeat * (fold.max(initial=0) + 1) + fold) * (row.max(initial=0) + 1) + row
    codes, names = pd.factorize(predictions["pipeline"])
    first, predicted = np.zeros(0, int), {}
    for code, name in enumerate(names):
        entries = np.flatnonzero(codes == code)
        entries = entries[np.argsort(key[entries], kind="stable")]
        first = first if code else entries
        if not np.array_equal(key[entries], key[first]):
            raise ValueError(f"{name} was not scored on the same rows and folds as {names[0]}")
        risk, threshold, raw_risk = (_read_only(values[entries]) for values in outputs)
        predicted[str(name)] = Predicted(risk, threshold, raw_risk)
    patients = pd.factorize(patient.loc[row[first]])[0]
    frozen = len(first) > 0 and not np.ptp(repeat[first]) and not np.ptp(fold[first])
    outcome = _read_only(y[first])
    sample = Sample(row[first], repeat[first], fold[first], outcome, patients, test_share, frozen)
    return sample, {
        name: replace(one, extremes=_extremes(sample, one), slack=_slack(sample, one))
        for name, one in predicted.items()
    }
