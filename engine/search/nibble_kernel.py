"""The compiled form of `nibble_scan.plain_sums`: sixteen 16-bit products an instruction, as fast as memory."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from shotfind.engine.compiler import njit

_STREAMS = 4  # read by turns: memory prefetches each on its own, which makes the scan 1.5 times as fast


@njit(cache=True, nogil=True)
def sums(plane: NDArray[np.uint8], weights: NDArray[np.int16], start: int, out: NDArray[np.float32]) -> None:
    """Partial sums may wrap around; the weights are such that the whole sum fits."""
    half = plane.shape[1]
    # A byte is its lower nibble plus 16 times its upper one, which saves masking the lower.
    byte_weights, upper_weights = weights[:half], (weights[half:] - 16 * weights[:half]).astype(np.int16)
    stream = len(plane) // _STREAMS + 1
    for first in range(stream):
        for row in range(first, len(plane), stream):
            total = np.int16(0)
            for i in range(half):
                byte = np.int16(plane[row, i])
                total = np.int16(total + byte * byte_weights[i] + (byte >> 4) * upper_weights[i])
            out[row] = np.int16(total + start)
