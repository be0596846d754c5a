"""Motion: the 3-D Fourier spectrum of one second, pooled into 5 × 20 × 20 cubes (LxTube §III.A)."""

import numpy as np
from numpy.typing import NDArray

SHAPE = (2000,)
STEPS_PER_NAT = 32  # the strongest change that 8-bit pixels can show then nearly fills a byte


def describe(clip: NDArray[np.uint8]) -> NDArray[np.uint8]:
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
