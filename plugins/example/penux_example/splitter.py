"""Adds the splitter `forward`, which tests each period on a model of the periods before it."""

import numpy as np

from penux_bench import InputError, SplitRequest, Splitter, hookimpl


def forward(request: SplitRequest) -> list[tuple[np.ndarray, np.ndarray]]:
    assert request.column is not None
    # Rows of one date share a rank, and so a period.
    earlier = request.column.rank(method="min").to_numpy() - 1
    period = earlier * (request.folds + 1) // len(earlier)
    if len(tested := np.unique(period)[1:]) == 0:
        raise InputError("The forward splitter needs more than one date in --time.")
    return [(np.flatnonzero(period < now), np.flatnonzero(period == now)) for now in tested]


@hookimpl
def register_splitters() -> list[Splitter]:
    return [Splitter("forward", forward, needs="time", about="Each period, trained on the past")]
