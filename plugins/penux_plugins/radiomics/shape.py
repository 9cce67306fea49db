"""The outline's size and form, and the dark and bright patches within it."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist
from skimage.measure import find_contours, label

from penux_plugins.radiomics.intensity import Features, ratio

SMOOTHING_PIXELS = 1.0
DARK_SDS, BRIGHT_SDS = 1, 2
FEWEST_PATCH_PIXELS = 4
RIM_PIXELS = 3


def shape(mask: np.ndarray, spacing: tuple[float, float] | None) -> Features:
    """Lengths and areas are in millimetres, and are gaps where the pixel size is unknown."""
    step, unit = np.array(spacing or (1.0, 1.0)), 1.0 if spacing else np.nan
    points = np.argwhere(mask) * step
    area, centre = len(points) * step.prod(), points.mean(axis=0)
    # Each pixel adds its own spread, so that a line one pixel wide has a width.
    spreads, axes = np.linalg.eigh(np.cov(points.T, bias=True) + np.diag(step**2 / 12))
    minor, major = 4 * np.sqrt(spreads)
    edges = [edge * step for edge in _edges(mask)]
    perimeter = sum(np.linalg.norm(np.diff(edge, axis=0), axis=1).sum() for edge in edges)
    rim = np.concatenate(edges)
    hull = ConvexHull(rim)
    corners, radius = rim[hull.vertices], np.linalg.norm(rim - centre, axis=1)
    height, width = np.ptp(points, axis=0) + step
    return {
        "pixels": len(points),
        "area": area * unit,
        "perimeter": perimeter * unit,
        "major_axis": major * unit,
        "minor_axis": minor * unit,
        "maximum_diameter": pdist(corners).max() * unit,
        "perimeter_to_area": perimeter / area * unit,
        "elongation": minor / major,
        "height_to_width": height / width,
        "tilt": np.degrees(np.arctan2(abs(axes[0, 1]), abs(axes[1, 1]))),
        "circularity": 4 * np.pi * area / perimeter**2,
        "solidity": area / hull.volume,
        "rectangle_fit": area / _smallest_rectangle(corners),
        # In two dimensions a hull's `area` is its perimeter, and its `volume` is its area.
        "edge_roughness": perimeter / hull.area,
        "radial_variation": radius.std() / radius.mean(),
        "parts": label(mask, connectivity=2).max(),
    }


def _edges(mask: np.ndarray) -> list[np.ndarray]:
    """Closed lines around the mask, smoothed so that the pixels' staircase adds no length."""
    edges = []
    for edge in find_contours(np.pad(mask, 1).astype(float), 0.5):
        ring = ndimage.gaussian_filter1d(edge[:-1] - 1, SMOOTHING_PIXELS, axis=0, mode="wrap")
        edges.append(np.vstack([ring, ring[:1]]))
    return edges


def _smallest_rectangle(corners: np.ndarray) -> float:
    """Its area. One of its sides lies along a side of the hull."""
    sides = corners - np.roll(corners, 1, axis=0)
    along = sides / np.linalg.norm(sides, axis=1, keepdims=True)
    across = along[:, ::-1] * [1, -1]
    return float((np.ptp(corners @ along.T, axis=0) * np.ptp(corners @ across.T, axis=0)).min())


def patches(grey: np.ndarray, mask: np.ndarray, spacing: tuple[float, float] | None) -> Features:
    """Dark regions such as cysts, bright spots such as calcium, and the step across the edge."""
    # Smoothing within the outline keeps the surroundings out of it.
    blurred, cover = (
        ndimage.gaussian_filter(x, SMOOTHING_PIXELS) for x in (grey * mask, mask * 1.0)
    )
    smooth = np.divide(blurred, cover, out=np.zeros_like(grey), where=mask)
    mean, deviation = grey[mask].mean(), grey[mask].std()
    pixel_area = spacing[0] * spacing[1] if spacing else np.nan
    features: Features = {}
    for name, found in (
        ("dark_regions", smooth < mean - DARK_SDS * deviation),
        ("bright_spots", smooth > mean + BRIGHT_SDS * deviation),
    ):
        sizes = np.bincount(label(found & mask & (deviation > 0), connectivity=2).ravel())[1:]
        sizes = sizes[sizes >= FEWEST_PATCH_PIXELS]
        features[name] = len(sizes)
        features[f"{name}_mean_area"] = ratio(sizes.sum(), len(sizes), 0) * pixel_area
        features[f"{name}_share"] = sizes.sum() / mask.sum()
    outer = ndimage.binary_dilation(mask, iterations=RIM_PIXELS) & ~mask
    inner = mask & ~ndimage.binary_erosion(mask, iterations=RIM_PIXELS)
    features["edge_contrast"] = grey[outer].mean() - grey[inner].mean() if outer.any() else np.nan
    return features
