"""2-D texture at a distance of one pixel, by the IBSI definitions, averaged over directions.

Each function takes a slice of grey levels from 1 to `count`, with 0 outside the outline.
"""

import numpy as np
from scipy.ndimage import convolve
from skimage.measure import label

from penux_plugins.radiomics.intensity import Features, entropy, ratio

DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))
COARSEST = 1e6


def _mean(each: list[Features]) -> Features:
    return {name: sum(features[name] for features in each) / len(each) for name in each[0]}


def _flat(levels: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The slice in one line with a border of zeros, and each direction as a step along it."""
    padded = np.pad(levels, 1)
    return padded.ravel(), [down * padded.shape[1] + across for down, across in DIRECTIONS]


def glcm(levels: np.ndarray, count: int) -> Features:
    line, steps = _flat(levels)
    matrices = []
    for step in steps:
        pairs = np.bincount(line[:-step] * (count + 1) + line[step:], minlength=(count + 1) ** 2)
        matrix = pairs.reshape(count + 1, -1)[1:, 1:]
        if matrix.any():
            matrices.append((matrix + matrix.T) / (2 * matrix.sum()))
    if not matrices:
        return dict.fromkeys(_cooccurrence(np.ones((1, 1))), np.nan)
    return _mean([_cooccurrence(matrix) for matrix in matrices])


def _cooccurrence(matrix: np.ndarray) -> Features:
    count = len(matrix)
    rows, columns = np.nonzero(matrix)
    p, i, j = matrix[rows, columns], rows + 1, columns + 1
    gap, total = np.abs(i - j), i + j
    mean = p @ i
    variance, spread = p @ (i - mean) ** 2, total - 2 * mean
    joint, marginal = entropy(p), entropy(matrix.sum(axis=0))
    # For a symmetric matrix, both of the definitions' cross entropies are twice the marginal one.
    information = max(2 * marginal - joint, 0)
    return {
        "joint_maximum": p.max(),
        "joint_average": mean,
        "joint_variance": variance,
        "joint_entropy": joint,
        "difference_average": p @ gap,
        "difference_variance": p @ (gap - p @ gap) ** 2,
        "difference_entropy": entropy(np.bincount(gap, p)),
        "sum_average": p @ total,
        "sum_variance": p @ spread**2,
        "sum_entropy": entropy(np.bincount(total, p)),
        "angular_second_moment": p @ p,
        "contrast": p @ gap**2,
        "dissimilarity": p @ gap,
        "inverse_difference": p @ (1 / (1 + gap)),
        "normalised_inverse_difference": p @ (1 / (1 + gap / count)),
        "inverse_difference_moment": p @ (1 / (1 + gap**2)),
        "normalised_inverse_difference_moment": p @ (1 / (1 + (gap / count) ** 2)),
        "inverse_variance": p[gap > 0] @ (1 / gap[gap > 0] ** 2),
        "correlation": ratio(p @ ((i - mean) * (j - mean)), variance, 1),
        "autocorrelation": p @ (i * j),
        "cluster_tendency": p @ spread**2,
        "cluster_shade": p @ spread**3,
        "cluster_prominence": p @ spread**4,
        "information_correlation_1": -ratio(information, marginal, 0),
        "information_correlation_2": np.sqrt(1 - np.exp(-2 * information)),
    }


def glrlm(levels: np.ndarray, count: int) -> Features:
    line, steps = _flat(levels)
    each = []
    for step in steps:
        # Every `step`-th pixel in turn: the border ends each run.
        walk = np.pad(line, (0, -len(line) % step)).reshape(-1, step).T.ravel()
        starts = np.flatnonzero(np.diff(walk, prepend=-1))
        level, length = walk[starts], np.diff(starts, append=len(walk))
        each.append(_pieces(level[level > 0], length[level > 0], "run", "short", "long"))
    return _mean(each)


def glszm(levels: np.ndarray, count: int) -> Features:
    zones = label(levels, connectivity=2).ravel()
    size = np.bincount(zones)[1:]
    level = np.bincount(zones, levels.ravel())[1:].astype(int) // size
    return _pieces(level, size, "zone", "small", "large")


def _pieces(level: np.ndarray, size: np.ndarray, piece: str, small: str, large: str) -> Features:
    """Runs and zones share their formulas. There is one `level` and `size` for each piece."""
    count, high, big = len(size), level.astype(float) ** 2, size.astype(float) ** 2
    by_level, by_size = (np.square(np.bincount(x), dtype=float).sum() for x in (level, size))
    kinds = np.unique(level * (size.max() + 1) + size, return_counts=True)[1]
    return {
        f"{small}_{piece}_emphasis": np.mean(1 / big),
        f"{large}_{piece}_emphasis": big.mean(),
        "low_grey_emphasis": np.mean(1 / high),
        "high_grey_emphasis": high.mean(),
        f"{small}_{piece}_low_grey_emphasis": np.mean(1 / (big * high)),
        f"{small}_{piece}_high_grey_emphasis": np.mean(high / big),
        f"{large}_{piece}_low_grey_emphasis": np.mean(big / high),
        f"{large}_{piece}_high_grey_emphasis": np.mean(big * high),
        "grey_non_uniformity": by_level / count,
        "normalised_grey_non_uniformity": by_level / count**2,
        f"{piece}_non_uniformity": by_size / count,
        f"normalised_{piece}_non_uniformity": by_size / count**2,
        f"{piece}_percentage": count / size.sum(),
        "grey_variance": level.var(),
        f"{piece}_variance": size.var(),
        f"{piece}_entropy": entropy(kinds / count),
    }


def ngtdm(levels: np.ndarray, count: int) -> Features:
    ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]])
    around, neighbours = (convolve(x, ring, mode="constant") for x in (levels, np.sign(levels)))
    valid = (levels > 0) & (neighbours > 0)
    level, pixels = levels[valid], int(valid.sum())
    if not pixels:
        return dict.fromkeys(ngtdm(np.ones((1, 2), int), 1), np.nan)
    i, counts = np.unique(level, return_counts=True)
    s = np.bincount(level, np.abs(level - around[valid] / neighbours[valid]))[i]
    p, gap = counts / pixels, np.abs(np.subtract.outer(i, i))
    both = np.add.outer(p, p)
    return {
        "coarseness": ratio(1, p @ s, COARSEST),
        "contrast": ratio(p @ gap**2 @ p, len(i) * (len(i) - 1), 0) * s.sum() / pixels,
        "busyness": ratio(p @ s, np.abs(np.subtract.outer(i * p, i * p)).sum(), 0),
        "complexity": (gap * np.add.outer(p * s, p * s) / both).sum() / pixels,
        "strength": ratio((both * gap**2).sum(), s.sum(), 0),
    }


FAMILIES = {"glcm": glcm, "glrlm": glrlm, "glszm": glszm, "ngtdm": ngtdm}
