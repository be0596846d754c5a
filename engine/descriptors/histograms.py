"""The histograms of colour and of motion by which videos are compared (LxTube §III.A)."""

import cv2
import numpy as np
from numpy.typing import NDArray

STEPS_PER_NAT = 32  # the strongest change that 8-bit pixels can show then nearly fills a byte
_ENOUGH_PIXELS = 20_000  # a sample of this many is off by about a level in a bin


def hsv(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """16 hues × 4 saturations × 4 values: the root of each share, out of 255, so that distances are Hellinger's."""
    if picture.size >= 4 * 3 * _ENOUGH_PIXELS:
        picture = np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST), np.uint8)
    converted = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL)
    counts = cv2.calcHist([converted], [0, 1, 2], None, [16, 4, 4], [0, 256] * 3).ravel()
    roots: NDArray[np.float32] = np.sqrt(counts / counts.sum())
    return np.rint(255 * roots).astype(np.uint8)


def motion(clip: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The 3-D Fourier spectrum of a grey (10, 40, 40) clip, as 5 × 10 × 10 log amplitudes. A still clip gives zeros.

    Temporal frequency 0 is the picture, not its motion, and the negative frequencies of a real signal
    mirror the positive ones. So the five layers are 1 to 5 cycles a second. The paper's 5 × 20 × 20 cubes are then
    averaged by fours, which ranks videos as well in a quarter of the bytes.
    """
    changes = np.fft.rfft(clip.astype(np.float32), axis=0, norm="ortho")[1:]
    amplitude = np.abs(np.fft.fftshift(np.fft.fft2(changes, norm="ortho"), axes=(1, 2)))  # (5, 40, 40)
    levels: NDArray[np.float32] = np.rint(STEPS_PER_NAT * _halved(np.log1p(_halved(amplitude))).ravel())
    return np.minimum(levels, 255).astype(np.uint8)


def _halved(layers: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mean of every 2 × 2 values in each layer."""
    rows = layers[:, 0::2] + layers[:, 1::2]
    return np.asarray((rows[:, :, 0::2] + rows[:, :, 1::2]) / 4, np.float32)
