"""Put numeric columns on a common scale, as learned from training rows."""

from dataclasses import dataclass

import numpy as np

from penux_bench.plugin_api.model import Scaling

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


def learn_scaling(numbers: np.ndarray, scaling: Scaling) -> tuple[Shift, ...]:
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
    sample = np.sort(numbers[:: max(1, len(numbers) // QUARTILE_ROWS)], axis=0)
    first, median, third = (sample[len(sample) * quarter // 4] for quarter in (1, 2, 3))
    spread = np.where(third > first, (third - first) / IQR_PER_SD, deviation)
    squash = Shift(median, spread, squash=True)
    return (squash, *learn_scaling(squash.apply(numbers), "standard"))
