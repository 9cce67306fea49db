"""Turn a splitter's fold labels into outer and inner fits, with each patient on one side."""

from dataclasses import dataclass

import numpy as np

from penux_bench.data.cohort import Cohort
from penux_bench.digests import seed_from
from penux_bench.errors import InputError
from penux_bench.model.pipeline import Fit, Split
from penux_bench.plan.dealing import deal
from penux_bench.plan.folds import OneRepeat, repeats_of
from penux_bench.plugin_api.steps import SplitRequest, Splitter
from penux_bench.settings.experiment import PRESETS, Experiment
from penux_bench.stats.sample import distinct

INNER_FOLDS = 4
# Outside this span, the other outer folds would be too small a training set or too many fits.
REUSABLE_FOLDS = range(4, 11)
FEWEST_IN_FOLD = 2


@dataclass(frozen=True)
class Splits:
    outer: tuple[Split, ...]
    final: Split
    """The locked models' rows. For a hold-out it is the one outer split."""

    @property
    def all(self) -> tuple[Split, ...]:
        return self.outer if self.is_holdout else (*self.outer, self.final)

    @property
    def first_repeat(self) -> tuple[Split, ...]:
        """They lead `outer`, and they alone are explained."""
        return tuple(split for split in self.outer if split.repeat == 0)

    @property
    def is_holdout(self) -> bool:
        return self.final is self.outer[0]

    @property
    def fits(self) -> dict[str, Fit]:
        return {fit.name: fit for split in self.all for fit in (split.outer, *split.inner)}

    @property
    def test_share(self) -> float:
        return float(np.mean([len(s.outer.scored) / len(s.outer.train) for s in self.outer]))


def make_splits(cohort: Cohort, splitter: Splitter, experiment: Experiment) -> Splits:
    if splitter.needs and splitter.needs not in cohort.roles:
        flag = splitter.needs.replace("_", "-")
        raise InputError(f"The {splitter.name} splitter needs a column: name it with --{flag}.")
    if (experiment.repeats or 1) > 1 and not splitter.repeatable:
        raise InputError(f"The {splitter.name} splitter gives one split, so it cannot be repeated.")
    repeats = experiment.repeats or PRESETS[experiment.preset].repeats
    outer: list[Split] = []
    is_partition = True
    for repeat in range(repeats if splitter.repeatable else 1):
        for folds in repeats_of(splitter, _request(cohort, splitter, experiment, repeat)):
            number = outer[-1].repeat + 1 if outer else 0
            outer += _Repeat(cohort, folds, number, experiment).splits()
            is_partition &= folds.is_partition
    if len(outer) == 1:
        return Splits(tuple(outer), outer[0])
    everyone = np.arange(len(cohort.y))
    inner = tuple(split.outer for split in outer if split.repeat == 0)
    if not is_partition or len(inner) < 2 or not all(has_both(cohort, f.scored) for f in inner):
        inner = _dealt_inner(cohort, everyone, "final", experiment)
    return Splits(tuple(outer), Split(-1, -1, Fit("final", everyone, everyone[:0]), inner))


def _request(
    cohort: Cohort, splitter: Splitter, experiment: Experiment, repeat: int
) -> SplitRequest:
    return SplitRequest(
        y=cohort.y.copy(),
        patient=cohort.patient.copy(),
        column=cohort.roles[splitter.needs].copy() if splitter.needs else None,
        folds=experiment.folds,
        test_fraction=experiment.test_fraction,
        seed=seed_from(experiment.seed, "outer", repeat),
    )


def _patients_by_class(cohort: Cohort, rows: np.ndarray) -> tuple[int, int]:
    y, patient = cohort.y[rows], cohort.patient[rows]
    return distinct(patient[y == 1]), distinct(patient[y == 0])


def has_both(cohort: Cohort, rows: np.ndarray, fewest: int = 1) -> bool:
    return min(_patients_by_class(cohort, rows)) >= fewest


def _dealt_inner(
    cohort: Cohort, rows: np.ndarray, name: str, experiment: Experiment
) -> tuple[Fit, ...]:
    count = experiment.inner_folds or INNER_FOLDS
    labels = deal(cohort.y[rows], cohort.patient[rows], count, seed_from(experiment.seed, name))
    fits = tuple(Fit(f"{name}/{k}", rows[labels != k], rows[labels == k]) for k in range(count))
    if not all(
        has_both(cohort, f.scored) and has_both(cohort, f.train, FEWEST_IN_FOLD) for f in fits
    ):
        events, others = _patients_by_class(cohort, rows)
        raise InputError(
            f"Too few events for the folds: a training set has {events} patients with the event "
            f"and {others} without, too few for {count} inner folds. Use more patients, or "
            "fewer --inner-folds."
        )
    return fits


@dataclass(frozen=True)
class _Repeat:
    cohort: Cohort
    folds: OneRepeat
    number: int
    experiment: Experiment

    def without(self, *folds: int) -> Fit:
        """A patient with a row in these folds trains nothing, wherever their other rows lie."""
        left_out = np.isin(self.folds.labels, folds)
        barred = np.isin(self.cohort.patient, self.cohort.patient[left_out])
        name = f"repeat {self.number} without {sorted(folds)}"
        offered = self.folds.training.get(folds[0], ~left_out)
        aside = int(np.count_nonzero(offered & barred))
        return Fit(name, np.flatnonzero(offered & ~barred), np.flatnonzero(left_out), aside)

    def splits(self) -> list[Split]:
        folds = [int(fold) for fold in np.unique(self.folds.labels) if fold >= 0]
        outer = {fold: self.without(fold) for fold in folds}
        if not any(has_both(self.cohort, fit.scored) for fit in outer.values()):
            raise InputError(
                "No test fold has both an event and a non-event, so AUC cannot be computed. "
                f"The cohort has {self.cohort.y.sum()} events in {len(self.cohort.y)} rows."
            )
        return self._sharing_fits(outer) or [
            Split(
                self.number,
                fold,
                fit,
                _dealt_inner(self.cohort, fit.train, fit.name, self.experiment),
            )
            for fold, fit in outer.items()
        ]

    def _sharing_fits(self, outer: dict[int, Fit]) -> list[Split] | None:
        """Inner folds are the other outer folds, where those are fit for the job."""
        folds, count = list(outer), len(outer)
        if not self.folds.is_partition:
            return None
        if count not in REUSABLE_FOLDS or self.experiment.inner_folds not in (None, count - 1):
            return None
        pairs = {(a, b): self.without(a, b) for a in folds for b in folds if a < b}
        splits = []
        for place, fold in enumerate(folds):
            # Most trials are dropped after one fit, so folds pair off to share their first.
            way = -1 if place % 2 else 1
            steps = sorted(range(1, count), key=lambda step: min(step, count - step))
            others = [folds[(place + way * step) % count] for step in steps]
            inner = tuple(pairs[min(fold, other), max(fold, other)] for other in others)
            splits.append(Split(self.number, fold, outer[fold], inner))
        usable = all(
            has_both(self.cohort, fit.scored[split.visible(fit)])
            and has_both(self.cohort, fit.train, FEWEST_IN_FOLD)
            for split in splits
            for fit in split.inner
        )
        return splits if usable else None
