"""The edge histogram (thesis §6.1): 4 directions in 16 local, 13 semi-local and 1 global region."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

SHAPE = (120,)


def describe(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    import cv2

    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (128, 128), interpolation=cv2.INTER_AREA)
    grey = cv2.GaussianBlur(grey, (0, 0), 1.5)
    dx, dy = cv2.spatialGradient(grey)
    y, x = np.nonzero(cv2.Canny(dx, dy, 30, 90))
    angles = np.arctan2(dx[y, x].astype(float), -dy[y, x])
    return histogram((x + 0.5) / 128, (y + 0.5) / 128, angles, np.full(len(x), 1 / 128))


def histogram(
    x: NDArray[np.float64], y: NDArray[np.float64], angles: NDArray[np.float64], lengths: NDArray[np.float64]
) -> NDArray[np.uint8]:
    direction = np.rint(angles / np.pi * 4).astype(int) % 4
    cell = np.minimum(y * 4, 3).astype(int) * 4 + np.minimum(x * 4, 3).astype(int)
    local = np.bincount(cell * 4 + direction, lengths, 64).reshape(4, 4, 4)
    blocks = [
        local[i : i + 2, j : j + 2].mean(axis=(0, 1)) for i, j in ((0, 0), (0, 2), (2, 0), (2, 2), (1, 1))
    ]
    bins = np.vstack([local.reshape(16, 4), local.mean(0), local.mean(1), blocks, local.mean(axis=(0, 1))])
    return np.minimum(np.rint(bins.ravel() * 255), 255).astype(np.uint8)
