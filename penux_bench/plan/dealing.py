"""Deal patients into folds so that events and rows spread evenly."""

import numpy as np


def deal(y: np.ndarray, patient: np.ndarray, shares: int | list[float], seed: int) -> np.ndarray:
    """Each row's fold. `shares` is a number of equal folds, or each fold's share of the rows."""
    wanted = [1.0] * shares if isinstance(shares, int) else shares
    _, codes = np.unique(patient, return_inverse=True)
    rows, events = np.bincount(codes), np.bincount(codes, y)
    shuffled = np.random.default_rng(seed).permutation(len(rows))
    # The largest patients go first, so that the small ones can even things out.
    order = np.lexsort((shuffled, -rows, -events))
    folds = range(len(wanted))
    event_load, row_load = [0.0] * len(wanted), [0.0] * len(wanted)
    fold_of = np.empty(len(rows), int)
    for who, its_events, its_rows in zip(
        order.tolist(), events[order].tolist(), rows[order].tolist(), strict=True
    ):
        load, added = (event_load, its_events) if its_events else (row_load, its_rows)
        fold = min(folds, key=lambda k: (load[k] + added / 2) / wanted[k])
        fold_of[who] = fold
        event_load[fold] += its_events
        row_load[fold] += its_rows
    return fold_of[codes]
