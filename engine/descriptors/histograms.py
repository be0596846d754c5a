"""The histograms of colour and of motion by which videos are compared (LxTube §III.A)."""

import cv2
import numpy as np
from numpy.typing import NDArray

HSV_SHAPE = (256,)  # 16 hues, 4 saturations and 4 values
MOTION_SHAPE = (2000,)  # the 3-D Fourier spectrum of one second, pooled into 5 × 20 × 20 cubes
STEPS_PER_NAT = 32  # the strongest change that 8-bit pixels can show then nearly fills a byte


def hsv(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The square root of each bin's share, out of 255, so that Euclidean distance is Hellinger's."""
    converted = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL)
    counts = cv2.calcHist([converted], [0, 1, 2], None, [16, 4, 4], [0, 256] * 3).ravel()
    roots: NDArray[np.float32] = np.sqrt(counts / counts.sum())
    return np.rint(255 * roots).astype(np.uint8)


def motion(clip: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The log amplitude in each cube of a grey (10, 40, 40) clip. A still clip gives zeros.

    Temporal frequency 0 is the picture, not its motion, and the negative frequencies of a real signal
    mirror the positive ones. So the five layers are 1 to 5 cycles a second.
    """
    changes = np.fft.rfft(clip.astype(np.float32), axis=0, norm="ortho")[1:]
    amplitude = np.abs(np.fft.fftshift(np.fft.fft2(changes, norm="ortho"), axes=(1, 2)))  # (5, 40, 40)
    rows = amplitude[:, 0::2] + amplitude[:, 1::2]
    cubes = (rows[:, :, 0::2] + rows[:, :, 1::2]) / 4
    levels: NDArray[np.float32] = np.rint(STEPS_PER_NAT * np.log1p(cubes.ravel()))
    return np.minimum(levels, 255).astype(np.uint8)
