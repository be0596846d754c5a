"""Dot products with the high four bits of every embedding, at the speed of memory."""

from __future__ import annotations

import numpy as np
from numba import njit
from numpy.typing import NDArray

from shotfind.engine.search.cores import scan

_MIDDLE = 7.5  # the nibble that stands for zero; a nibble's step is 16 levels


def estimate_products(
    high: NDArray[np.uint8], scale: NDArray[np.float32], vector: NDArray[np.float32]
) -> NDArray[np.float32]:
    """About `embedding.products`, for every row."""
    # A row's nibbles, less the middle, have a norm of at most 8 * sqrt(width). With weights of this norm
    # the true sum fits 16 bits, so the kernel may let partial sums wrap around.
    gain = 30_000 / (8 * np.sqrt(len(vector)) * max(float(np.linalg.norm(vector)), 1e-12))
    weights = np.rint(vector * gain).astype(np.int64)
    front, back = np.split(weights, 2)
    start = np.array(-round(_MIDDLE * weights.sum())).astype(np.int16)[()]
    # byte * front = low * front + high * 16 * front, which saves masking the low nibble.
    byte_weights, nibble_weights = front.astype(np.int16), (back - 16 * front).astype(np.int16)
    products = scan(lambda part, out: _sums(part, byte_weights, nibble_weights, start, out), high)
    products *= scale
    products *= np.float32(16 / gain)
    return products


@njit(cache=True, nogil=True)
def _sums(
    plane: NDArray[np.uint8],
    byte_weights: NDArray[np.int16],
    nibble_weights: NDArray[np.int16],
    start: np.int16,
    out: NDArray[np.float32],
) -> None:
    for row in range(len(plane)):
        total = start
        for i in range(plane.shape[1]):
            byte = np.int16(plane[row, i])
            total = np.int16(total + byte * byte_weights[i] + (byte >> 4) * nibble_weights[i])
        out[row] = total
