"""Put numeric columns on a common scale, as learned from training rows."""

from dataclasses import dataclass

import numpy as np

from penux_bench.plugin_api.model import Scaling
from penux_bench.stats.small_groups import SMALLEST_CELL

IQR_PER_SD = 1.349
QUARTILE_ROWS = 5000


@dataclass(frozen=True)
class Shift:
    centre: np.ndarray
    spread: np.ndarray
    squash: bool = False

    def apply(self, numbers: np.ndarray) -> np.ndarray:
        scaled = numbers - self.centre
        scaled /= np.where(self.spread > 0, self.spread, 1)
        return np.arcsinh(scaled, out=scaled) if self.squash else scaled


def quartiles(numbers: np.ndarray) -> np.ndarray:
    sample = np.sort(numbers[:: max(1, len(numbers) // QUARTILE_ROWS)], axis=0)
    return sample[len(sample) * np.arange(1, 4) // 4]


def power_of_ten(values: np.ndarray | float) -> np.ndarray:
    return 10 ** np.log10(values).round()


def is_flag(numbers: np.ndarray) -> np.ndarray:
    return (np.ptp(numbers, axis=0) == 1) & (numbers % 1 == 0).all(axis=0)


def _made_by_few(numbers: np.ndarray) -> np.ndarray:
    """The columns whose mean and SD would tell a few rows' values to anyone who has the model."""
    squares = np.sort((numbers - numbers.mean(axis=0)) ** 2, axis=0)
    return squares[1 - SMALLEST_CELL :].sum(axis=0) > squares.sum(axis=0) / 2


def learn_scaling(
    numbers: np.ndarray, scaling: Scaling, discreet: bool = True
) -> tuple[Shift, ...]:
    """Without `discreet`, constants that a few rows make are not rounded, as in format 1."""
    if scaling == "none":
        return ()
    low, high = numbers.min(axis=0), numbers.max(axis=0)
    if scaling == "zero-one":
        return (Shift(low, high - low),)
    if scaling == "symmetric":
        return (Shift((low + high) / 2, (high - low) / 2),)
    # A constant column's computed SD is rounding error, not 0.
    deviation = np.where(high > low, numbers.std(axis=0), 0)
    if scaling == "standard":
        return (Shift(numbers.mean(axis=0), deviation),)
    # Lab values have long tails. Past about one SD from the median, this grows like a logarithm.
    first, median, third = quartiles(numbers)
    spread = np.where(third > first, (third - first) / IQR_PER_SD, deviation)
    flat = np.flatnonzero((third == first) & (deviation > 0) & discreet)
    flat = flat[~is_flag(numbers[:, flat])]
    telling = flat[_made_by_few(numbers[:, flat])]
    spread[telling] = power_of_ten(spread[telling])
    squash = Shift(median, spread, squash=True)
    [last] = learn_scaling(squash.apply(numbers), "standard")
    last.centre[telling], last.spread[telling] = 0, power_of_ten(last.spread[telling])
    return squash, last
