"""Ranking by sketched colours (thesis §5.1.2)."""

from __future__ import annotations

import numpy as np
from numba import njit
from numpy.typing import NDArray

from shotfind.engine.descriptors import lab
from shotfind.engine.descriptors.signature import RADIUS, A, B, L, X, Y
from shotfind.engine.search.query import Centroid, ColorModel

THESIS_SPAN = 40.0


def centroid_scores(
    signatures: NDArray[np.uint8], centroid: Centroid, model: ColorModel, out: NDArray[np.float32]
) -> None:
    lightness, a, b = lab.from_rgb(centroid.color)
    _nearest(
        signatures,
        np.array([centroid.x * 255, centroid.y * 255, lightness * 2, a + 128, b + 128], np.float32),
        out,
    )
    if model == "likelihood":
        out[:] = 4 + out / 5


@njit(cache=True, nogil=True, fastmath=True)
def _nearest(signatures: NDArray[np.uint8], query: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    for block in range(len(signatures)):
        for lane in range(64):
            least = 1e5
            for region in signatures[block]:
                if region[RADIUS, lane]:
                    gap = max(
                        0,
                        np.hypot(region[X, lane] - query[X], region[Y, lane] - query[Y])
                        - region[RADIUS, lane],
                    )
                    color = (
                        (region[L, lane] - query[L]) ** 2 / 4
                        + (region[A, lane] - query[A]) ** 2
                        + (region[B, lane] - query[B]) ** 2
                    )
                    least = min(least, color + gap**2 / 8)
            out[block * 64 + lane] = -np.sqrt(least)
