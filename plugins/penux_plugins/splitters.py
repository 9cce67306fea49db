"""Ways to choose the outer test folds."""

import numpy as np
import pandas as pd

from penux_bench import InputError, SplitRequest, Splitter, deal, hookimpl

TRAINING_ONLY = -1
TRAINING_LABELS = r"(?:train|dev|deriv)\w*(?: (?:set|cohort))?"


def stratified(request: SplitRequest) -> np.ndarray:
    y, patient, folds = request.y, request.patient, request.folds
    events, others = len(np.unique(patient[y == 1])), len(np.unique(patient[y == 0]))
    if min(events, others) < folds:
        raise InputError(
            f"Too few events for the folds: {events} patients have the event and {others} do not, "
            f"but each of the {folds} folds needs one of each. Use more patients, or fewer --folds."
        )
    return deal(y, patient, folds, request.seed)


def holdout(request: SplitRequest) -> np.ndarray:
    shares = [1 - request.test_fraction, request.test_fraction]
    return np.where(deal(request.y, request.patient, shares, request.seed), 0, TRAINING_ONLY)


def _codes(request: SplitRequest) -> np.ndarray:
    """The splitter's column as codes in sorted order."""
    assert request.column is not None
    codes, values = pd.factorize(request.column, sort=True)
    if len(values) < 2:
        raise InputError(f"{request.column.name!r} has one value, so it cannot split the cohort.")
    return codes


def temporal(request: SplitRequest) -> np.ndarray:
    """Rows of one date stay together, so the cut falls between two dates."""
    when = _codes(request)
    later_share = 1 - np.cumsum(np.bincount(when))[:-1] / len(when)
    last_trained = np.abs(later_share - request.test_fraction).argmin()
    return np.where(when > last_trained, 0, TRAINING_ONLY)


def from_column(request: SplitRequest) -> np.ndarray:
    assert request.column is not None
    folds = _codes(request)
    if split := int((pd.Series(folds).groupby(request.patient).nunique() > 1).sum()):
        raise InputError(
            f"{request.column.name!r} puts rows of one patient, or copies of one row, in different "
            f"folds ({split} cases). Give each patient one fold, or leave out --folds-from."
        )
    trained = request.column.astype(str).str.strip().str.fullmatch(TRAINING_LABELS, case=False)
    if trained.any():
        if folds.max() > 1:
            raise InputError(
                f"{request.column.name!r} marks training rows and several other sets. Name each "
                "set under [holdouts] in an experiment file, or number the folds."
            )
        return np.where(trained, TRAINING_ONLY, 0)
    # The user's own fold numbers are kept, so that stored predictions match their table.
    numbers = pd.to_numeric(request.column, errors="coerce").to_numpy(float)
    usable = (numbers == numbers.round()) & (numbers >= TRAINING_ONLY) & (numbers < 2**31)
    return numbers.astype(int) if usable.all() else folds


@hookimpl
def register_splitters() -> list[Splitter]:
    return [
        Splitter(
            "stratified",
            stratified,
            repeatable=True,
            about="K folds, stratified by outcome and grouped by patient",
        ),
        Splitter(
            "holdout",
            holdout,
            about="One random hold-out, stratified by outcome and grouped by patient",
        ),
        Splitter("temporal", temporal, needs="time", about="The latest rows are held out"),
        Splitter("site", _codes, needs="site", about="Each site is left out in turn"),
        Splitter("column", from_column, needs="folds_from", about="Folds as given in a column"),
    ]
