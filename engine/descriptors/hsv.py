"""Colour: a histogram over 16 hues, 4 saturations and 4 values (LxTube §III.A)."""

import cv2
import numpy as np
from numpy.typing import NDArray

SHAPE = (256,)


def describe(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The square root of each bin's share, out of 255, so that Euclidean distance is Hellinger's."""
    hsv = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL)
    counts = cv2.calcHist([hsv], [0, 1, 2], None, [16, 4, 4], [0, 256] * 3).ravel()
    roots: NDArray[np.float32] = np.sqrt(counts / counts.sum())
    return np.rint(255 * roots).astype(np.uint8)
