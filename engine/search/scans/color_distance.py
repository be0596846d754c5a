"""The thesis's colour model: the distance from a sketched centroid to the nearest region (§5.1.2)."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit
from shotfind.engine.descriptors import lab
from shotfind.engine.descriptors.signature import RADIUS, SCALE, ZERO, A, B, L, X, Y
from shotfind.engine.search.query.query import Centroid, ColorModel
from shotfind.engine.store.columns import BLOCK

# The thesis leaves the axes' scales open. These did best for distance B on simulated sketches.
PICTURE_SPAN = 170.0  # Lab units across the picture
LIGHTNESS_WEIGHT = 0.7

_PER_LENGTH_BYTE = np.float32(PICTURE_SPAN / SCALE[X])
_PER_LIGHTNESS_BYTE = np.float32(LIGHTNESS_WEIGHT / SCALE[L])
_FARTHEST = np.float32(1e6)  # squared; no real region is this far
_NONE = np.float32(0)


def scan(signatures: NDArray[np.uint8], centroid: Centroid, model: ColorModel, out: NDArray[np.float32]) -> None:
    """Minus eq. 5.4, under the distance A, B or C."""
    point = np.array([centroid.x, centroid.y, *lab.from_rgb(centroid.color)]) * SCALE[:RADIUS] + ZERO[:RADIUS]
    _scan(signatures, point.astype(np.float32), model == "thesis-b", model == "thesis-c", out)


@njit(cache=True, nogil=True, fastmath=True)
def _scan(
    signatures: NDArray[np.uint8],
    point: NDArray[np.float32],
    is_b: bool,
    is_c: bool,
    out: NDArray[np.float32],
) -> None:
    x, y, lightness, a, b = point
    least = np.empty(BLOCK, np.float32)
    for block in range(len(signatures)):
        least[:] = _FARTHEST
        for region in signatures[block]:
            for i in range(BLOCK):
                radius = np.float32(region[RADIUS, i])
                position = (region[X, i] - x) ** 2 + (region[Y, i] - y) ** 2
                if is_b:
                    position = max(np.sqrt(position) - radius, _NONE) ** 2
                elif is_c:
                    position = max(position - radius**2, _NONE)
                squared = position * _PER_LENGTH_BYTE**2 + ((region[L, i] - lightness) * _PER_LIGHTNESS_BYTE) ** 2
                squared += (region[A, i] - a) ** 2 + (region[B, i] - b) ** 2
                least[i] = min(least[i], squared if radius > 0 else _FARTHEST)
        for i in range(BLOCK):
            out[block * BLOCK + i] = -np.sqrt(least[i])
