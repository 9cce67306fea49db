"""First-order features, as the Image Biomarker Standardisation Initiative defines them."""

import numpy as np

Features = dict[str, float]


def entropy(shares: np.ndarray) -> float:
    present = shares[shares > 0]
    return float(-present @ np.log2(present))


def ratio(top: float, bottom: float, otherwise: float = np.nan) -> float:
    return float(top / bottom) if bottom else otherwise


def _distribution(values: np.ndarray) -> Features:
    low, p10, q1, median, q3, p90, high = np.percentile(values, [0, 10, 25, 50, 75, 90, 100])
    mean = values.mean()
    centred = values - mean if high > low else np.zeros_like(values)
    squares = centred * centred
    variance = squares.mean()
    middle = values[(values >= p10) & (values <= p90)]
    return {
        "mean": mean,
        "variance": variance,
        "skewness": ratio((squares * centred).mean(), variance**1.5, 0),
        "kurtosis": ratio((squares * squares).mean(), variance**2, 3) - 3,
        "median": median,
        "minimum": low,
        "p10": p10,
        "p90": p90,
        "maximum": high,
        "interquartile_range": q3 - q1,
        "range": high - low,
        "mean_absolute_deviation": np.abs(centred).mean(),
        "robust_mean_absolute_deviation": (
            np.abs(middle - middle.mean()).mean() if len(middle) else np.nan
        ),
        "median_absolute_deviation": np.abs(values - median).mean(),
        "coefficient_of_variation": ratio(np.sqrt(variance), mean),
        "quartile_coefficient": ratio(q3 - q1, q3 + q1),
    }


def intensity(values: np.ndarray) -> Features:
    energy = values @ values
    return _distribution(values) | {
        "energy": energy,
        "root_mean_square": np.sqrt(energy / len(values)),
    }


def histogram(levels: np.ndarray, count: int) -> Features:
    """`levels` run from 1 to `count`."""
    counts = np.bincount(levels, minlength=count + 1)[1:]
    shares = counts / len(levels)
    modes = np.flatnonzero(counts == counts.max()) + 1
    gradient = np.asarray(np.gradient(counts) if count > 1 else [0.0])
    return _distribution(levels.astype(float)) | {
        "mode": modes[np.abs(modes - levels.mean()).argmin()],
        "entropy": entropy(shares),
        "uniformity": shares @ shares,
        "maximum_gradient": gradient.max(),
        "maximum_gradient_level": gradient.argmax() + 1,
        "minimum_gradient": gradient.min(),
        "minimum_gradient_level": gradient.argmin() + 1,
    }
