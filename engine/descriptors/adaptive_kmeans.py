"""The adaptive k-means that finds a picture's colour regions (thesis §5.1.1, steps 3 to 5)."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors.signature_parameters import SignatureParameters

Floats = NDArray[np.float32]
Labels = NDArray[np.int32]


def cluster(points: Floats, parameters: SignatureParameters, limit: int) -> Labels:
    """Label each of the (5, side * side) scaled x, y, L, a, b points with one of at most `limit` clusters."""
    side = math.isqrt(points.shape[1])
    cells = math.ceil(side / parameters.grid_span)
    cell = np.arange(side, dtype=np.int32) * cells // side
    centers, sizes = _means(points, (cell[:, None] * cells + cell).ravel())
    for iteration in range(parameters.iterations):
        centers, sizes = _means(points, _nearest(points, centers))
        _merge(centers, sizes, float(parameters.merge_distance), float(parameters.merge_color_distance))
        least = parameters.delete_size * parameters.delete_growth**iteration
        kept = sizes >= min(max(least, 1), sizes.max())
        centers, sizes = centers[kept], sizes[kept]
    return _nearest(points, _merge_down(centers, sizes, limit))


@njit(cache=True, nogil=True, fastmath=True)
def _nearest(points: Floats, centers: Floats) -> Labels:
    """Eq. 5.2. The inner loop runs over the pixels, so that it vectorises."""
    labels = np.zeros(points.shape[1], np.int32)
    least = np.full(points.shape[1], 1e30, np.float32)
    for label in range(len(centers)):
        x, y, lightness, a, b = centers[label]
        for i in range(points.shape[1]):
            distance = (points[0, i] - x) ** 2 + (points[1, i] - y) ** 2 + (points[2, i] - lightness) ** 2
            distance += (points[3, i] - a) ** 2 + (points[4, i] - b) ** 2
            labels[i] = label if distance < least[i] else labels[i]
            least[i] = min(distance, least[i])
    return labels


@njit(cache=True, nogil=True)
def _means(points: Floats, labels: Labels) -> tuple[Floats, Floats]:
    """Eq. 5.3: each cluster's centre and size. An empty cluster has the size 0."""
    centers = np.zeros((labels.max() + 1, 5), np.float32)
    sizes = np.zeros(len(centers), np.float32)
    for i, label in enumerate(labels):
        sizes[label] += 1
        for axis in range(5):
            centers[label, axis] += points[axis, i]
    for label, size in enumerate(sizes):
        for axis in range(5):
            centers[label, axis] /= max(size, 1)
    return centers, sizes


@njit(cache=True, nogil=True)
def _merge(centers: Floats, sizes: Floats, distance: float, color_distance: float) -> None:
    """Step 5c, in place."""
    for i in range(len(centers)):
        for j in range(i):
            near = _squared(centers, i, j, 0) < distance**2 and _squared(centers, i, j, 2) < color_distance**2
            if near and sizes[i] > 0 and sizes[j] > 0:
                _join(centers, sizes, j, i)


@njit(cache=True, nogil=True)
def _merge_down(centers: Floats, sizes: Floats, limit: int) -> Floats:
    """Join the pairs that add least variance (Ward's rule), so that small, distinct regions survive."""
    for _ in range(len(centers) - limit):
        least, pair = np.inf, (0, 0)
        for i in range(len(centers)):
            for j in range(i):
                if sizes[i] > 0 and sizes[j] > 0:
                    cost = _squared(centers, i, j, 0) * sizes[i] * sizes[j] / (sizes[i] + sizes[j])
                    if cost < least:
                        least, pair = cost, (j, i)
        _join(centers, sizes, pair[0], pair[1])
    return centers[sizes > 0]


@njit(inline="always")
def _squared(centers: Floats, i: int, j: int, first_axis: int) -> float:
    total = 0.0
    for axis in range(first_axis, 5):
        total += (centers[i, axis] - centers[j, axis]) ** 2
    return total


@njit(inline="always")
def _join(centers: Floats, sizes: Floats, kept: int, gone: int) -> None:
    sizes[kept] += sizes[gone]
    for axis in range(5):
        centers[kept, axis] += (centers[gone, axis] - centers[kept, axis]) * sizes[gone] / sizes[kept]
    sizes[gone] = 0
