"""The thesis's index for colour: range queries on a 5-D grid, with a bounding-sphere filter (§5.1.3)."""

import numpy as np
from numba import njit

from shotfind.engine import Centroid
from shotfind.engine.descriptors import lab
from shotfind.engine.descriptors.signature import RADIUS, SCALE, ZERO
from shotfind.engine.search.scans.color_distance import LIGHTNESS_WEIGHT, PICTURE_SPAN
from shotfind.engine.store.columns import BLOCK

WEIGHTS = np.array([PICTURE_SPAN, PICTURE_SPAN, LIGHTNESS_WEIGHT, 1, 1, PICTURE_SPAN])
UNITS = (WEIGHTS / SCALE[: RADIUS + 1]).astype(np.float32)  # of distance, for a byte of each field
CELL_BYTES = (32, 32, 32, 16, 16, 32)  # the radius is split too, which keeps the spheres tight
CELLS = int(np.prod([256 // size for size in CELL_BYTES]))


class RegionGrid:
    """Every region of a library, sorted by cell."""

    def __init__(self, signatures: np.ndarray) -> None:
        self.regions, self.rows, self.starts = _sort(signatures)
        self.centers, self.reaches = _spheres(self.regions, self.starts)
        self.bytes = self.regions.nbytes + self.rows.nbytes

    def scores(self, centroid: Centroid, limit: float, out: np.ndarray) -> None:
        """Minus distance B (eq. 5.4), which is cut off at `limit`."""
        values = np.array([centroid.x, centroid.y, *lab.from_rgb(centroid.color)])
        point = (values * SCALE[:RADIUS] + ZERO[:RADIUS]).astype(np.float32)
        center_distances = np.empty(len(self.reaches), np.float32)
        _distances(self.centers, 0, len(self.reaches), point, center_distances)
        cells = np.flatnonzero(center_distances - self.reaches < limit)
        out[:] = -limit
        _visit(self.regions, self.rows, self.starts, cells, point, out)


@njit
def _cell(region: np.ndarray, i: int) -> int:
    cell = 0
    for field, size in enumerate(CELL_BYTES):
        cell = cell * (256 // size) + region[field, i] // size
    return cell


@njit
def _sort(signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A counting sort. Returns (fields, regions), their rows, and where each cell that has any starts."""
    counts = np.zeros(CELLS, np.int64)
    for block in signatures:
        for region in block:
            for i in range(BLOCK):
                counts[_cell(region, i)] += region[RADIUS, i] > 0
    free = np.cumsum(counts) - counts
    starts = np.append(free[counts > 0], counts.sum())
    regions, rows = np.empty((starts[-1], RADIUS + 1), np.uint8), np.empty(starts[-1], np.uint32)
    for number, block in enumerate(signatures):
        for region in block:
            for i in range(BLOCK):
                if region[RADIUS, i]:
                    cell = _cell(region, i)
                    for field in range(RADIUS + 1):
                        regions[free[cell], field] = region[field, i]
                    rows[free[cell]] = number * BLOCK + i
                    free[cell] += 1
    return np.ascontiguousarray(regions.T), rows, starts


def _spheres(regions: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, a region with its largest radius, and how much nearer than that one the others can be."""
    least, most = (extreme.reduceat(regions, starts[:-1], axis=1) for extreme in (np.minimum, np.maximum))
    centers = least + (most - least) // 2
    centers[RADIUS] = most[RADIUS]
    return np.ascontiguousarray(centers), np.linalg.norm((most - centers).T * UNITS, axis=1)


@njit(fastmath=True)
def _distances(regions: np.ndarray, first: int, end: int, point: np.ndarray, out: np.ndarray) -> None:
    x, y, lightness, a, b = point
    xs, ys, ls = regions[0, first:end], regions[1, first:end], regions[2, first:end]
    as_, bs, radii = regions[3, first:end], regions[4, first:end], regions[5, first:end]
    for i in range(end - first):
        gap = max(np.sqrt((xs[i] - x) ** 2 + (ys[i] - y) ** 2) - radii[i], np.float32(0)) * UNITS[0]
        out[i] = np.sqrt(gap**2 + ((ls[i] - lightness) * UNITS[2]) ** 2 + (as_[i] - a) ** 2 + (bs[i] - b) ** 2)


@njit(fastmath=True)
def _visit(
    regions: np.ndarray, rows: np.ndarray, starts: np.ndarray, cells: np.ndarray, point: np.ndarray, out: np.ndarray
) -> None:
    distances = np.empty(np.diff(starts).max(), np.float32)
    for cell in cells:
        _distances(regions, starts[cell], starts[cell + 1], point, distances)
        for i, row in enumerate(rows[starts[cell] : starts[cell + 1]]):
            out[row] = max(out[row], -distances[i])
